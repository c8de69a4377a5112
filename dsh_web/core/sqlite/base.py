"""Django's SQLite backend, with this process's writers waiting in line.

SQLite's own waiters sleep and try again. Under load an unlucky one, such as a tick, loses that race for many seconds.
"""

import threading
from collections.abc import Callable
from typing import Any

from django.db.backends.sqlite3 import base

TURN = threading.Lock()
WRITES = ("BEGIN IMMEDIATE", "INSERT", "UPDATE", "DELETE")
#: After that it goes ahead, and SQLite's own lock and timeout decide.
LONGEST_WAIT = 10


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.has_turn = False
        self.execute_wrappers.append(self._in_turn)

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
