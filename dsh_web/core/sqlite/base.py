"""Django's SQLite backend, with this process's writers waiting in line.

SQLite's own waiters sleep and try again. Under load an unlucky one, such as a tick, loses that race for many seconds.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.db.backends.sqlite3 import base

TURN = threading.Lock()
WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")
#: After that it goes ahead, and SQLite's own lock and timeout decide.
LONGEST_WAIT = 10
MOST_SPARE = 8

#: Each request has a thread of its own, and opening a connection for it would be a third of a small one's cost.
_spare: list[Any] | None = None


@contextmanager
def reusing_connections() -> Iterator[None]:
    """For the server, whose database file stays the same while it runs."""
    global _spare
    spare: list[Any] = []
    _spare = spare
    try:
        yield
    finally:
        _spare = None
        for connection in spare:
            connection.close()


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.has_turn = False
        self.execute_wrappers.append(self._in_turn)

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        with suppress(IndexError):
            return (_spare or []).pop()
        return super().get_new_connection(conn_params)

    def _close(self) -> None:
        spare = _spare
        is_clean = self.connection is not None and not self.connection.in_transaction and not self.errors_occurred
        if spare is not None and is_clean and len(spare) < MOST_SPARE:
            spare.append(self.connection)
        else:
            super()._close()  # type: ignore[misc]

    def _in_turn(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if not self.has_turn and sql.startswith(WRITES):
            self.has_turn = TURN.acquire(timeout=LONGEST_WAIT)
        try:
            return execute(sql, *rest)
        finally:
            if self.has_turn and not self.connection.in_transaction:
                self._pass_turn()

    def _pass_turn(self) -> None:
        if self.has_turn:
            self.has_turn = False
            TURN.release()

    def commit(self) -> None:
        super().commit()  # if that fails, Django rolls back
        self._pass_turn()

    def rollback(self) -> None:
        super().rollback()  # and if this fails, it closes
        self._pass_turn()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._pass_turn()
