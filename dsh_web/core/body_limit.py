"""Refusing an oversized request before it is read. Django alone would spool all of it to disk first."""

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dsh_web.core import limits
from dsh_web.core.errors import TooLarge

FORM_OVERHEAD = 2**20


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        upload = headers.get("content-type", "").startswith("multipart/") and not scope["path"].startswith("/api/")
        limit = limits.UPLOAD_BYTES if upload else limits.BODY_BYTES
        allowed = limit + FORM_OVERHEAD if upload else limit
        problem = TooLarge(f"The request is larger than the limit of {limit // 2**20} MB.")
        refusal = JSONResponse(problem.body(), problem.status)
        if int(headers.get("content-length", 0)) > allowed:
            return await refusal(scope, receive, send)
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > allowed:
                await refusal(scope, receive, send)
                return {"type": "http.disconnect"}
            return message

        async def unless_refused(message: Message) -> None:
            if received <= allowed:
                await send(message)

        return await self.app(scope, counted, unless_refused)
