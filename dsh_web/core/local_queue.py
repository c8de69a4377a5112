"""The queue that the workers read when there is no Redis."""

from typing import Any

from kombu.transport import memory

LONGEST_WAIT_SECONDS = 0.2


class Transport(memory.Transport):
    """A worker notices Ctrl-C only after two waits for a message, and Celery asks for two seconds each time."""

    polling_interval = 0.05

    # The stubs let the base class take any keyword, but kombu's own method takes only these.
    def drain_events(self, connection: Any, timeout: float | None = None) -> None:  # type: ignore[override]
        super().drain_events(connection, timeout=timeout and min(timeout, LONGEST_WAIT_SECONDS))
