import pytest
from kombu.transport import memory

from dsh_web.celery import app


@pytest.mark.parametrize(("asked", "waited"), [(2.0, 0.2), (0.1, 0.1), (None, None)])
def test_a_worker_without_redis_waits_briefly_for_a_message(monkeypatch, asked, waited):
    waits = []
    monkeypatch.setattr(memory.Transport, "drain_events", lambda self, connection, timeout: waits.append(timeout))
    with app.connection_for_read() as connection:
        connection.drain_events(timeout=asked)
    assert waits == [waited]
