import pytest
from django.db import InterfaceError, OperationalError, connection

from senses.history import replay


@pytest.fixture(params=["OperationalError", "InterfaceError", OperationalError, InterfaceError])
def lost_connection(request, mind, monkeypatch):
    """Closing a server-side cursor raises the driver's own error, and not Django's."""
    kind = getattr(connection.Database, request.param) if isinstance(request.param, str) else request.param

    def fail(stimuli):
        raise kind("server closed the connection unexpectedly")

    monkeypatch.setattr(replay, "in_order", fail)


def test_a_lost_connection_is_a_503_in_the_api(api, lost_connection):
    assert api.post("/tools/sense_all", 503)["error"]["code"] == "unavailable"


def test_a_lost_connection_is_a_503_on_a_page(user, lost_connection):
    answer = user.get("/senses/", follow=True)
    assert answer.status_code == 503
    assert "The database or the disk is not available" in answer.text
