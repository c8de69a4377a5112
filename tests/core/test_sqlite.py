from contextlib import suppress

import pytest
from django.db import IntegrityError, connection, transaction

from dsh_web.core.background import mark_alive
from dsh_web.core.models import Heartbeat
from dsh_web.core.sqlite.base import TURN

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="is about SQLite")


@pytest.mark.parametrize("ending", [lambda: None, lambda: transaction.set_rollback(True), lambda: connection.close()])
def test_a_transaction_holds_the_turn_until_it_ends(transactional_db, ending):
    with transaction.atomic():
        mark_alive("test")
        assert TURN.locked()
        ending()
    assert not TURN.locked()


def test_a_lone_write_passes_the_turn_on_even_if_it_fails(transactional_db):
    mark_alive("test")
    with suppress(IntegrityError):
        Heartbeat.objects.update(at=None)
    assert Heartbeat.objects.exclude(at=None).exists()
    assert not TURN.locked()
