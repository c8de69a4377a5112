"""The queue that the workers read when there is no Redis."""

from typing import Any

from kombu.transport import memory

LONGEST_WAIT_SECONDS = 0.2


class Transport(memory.Transport):
    """A worker notices Ctrl-C only after two waits for a message, and Celery asks for two seconds each time."""

    def drain_events(self, connection: Any, timeout: float | None = None, **options: Any) -> None:
        super().drain_events(connection, timeout=timeout and min(timeout, LONGEST_WAIT_SECONDS))
