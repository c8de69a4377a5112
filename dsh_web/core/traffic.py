"""What the server knows of its requests: whether a turn is waiting on one, and whether its caller has gone."""

import threading
from collections.abc import Callable

from django.http import HttpRequest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

GONE = "dsh_web.gone"
#: A harness waits for these in the middle of a turn.
URGENT = ("/api/v1/context", "/api/v1/harness/", "/api/v1/events", "/api/v1/tools/sense_")
LONGEST_PAUSE = 0.5

_quiet = threading.Event()
_quiet.set()


class Traffic:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.urgent = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        gone = scope[GONE] = threading.Event()

        async def watched() -> Message:
            message = await receive()
            if message["type"] == "http.disconnect":
                gone.set()
            return message

        if not scope.get("path", "").startswith(URGENT):
            return await self.app(scope, watched, send)
        self.urgent += 1
        _quiet.clear()
        try:
            return await self.app(scope, watched, send)
        finally:
            self.urgent -= 1
            if not self.urgent:
                _quiet.set()


def give_way() -> None:
    """Long work in the background calls this often, outside any transaction. Threads share one interpreter."""
    _quiet.wait(LONGEST_PAUSE)


def caller_has_gone(request: HttpRequest) -> Callable[[], bool]:
    gone: threading.Event = getattr(request, "scope", {}).get(GONE, threading.Event())
    return gone.is_set
