"""The door of `/mcp`. Django's middleware does not run there, so the host, origin and token are checked here."""

from collections.abc import Callable
from importlib import import_module
from typing import TypeVar

from django.conf import settings
from django.db import connections
from django.http.request import split_domain_port, validate_host
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from dsh_web.core.api import as_problem
from dsh_web.core.errors import Forbidden, Problem
from dsh_web.core.models import Token
from dsh_web.core.storage import is_outage
from dsh_web.core.tokens import authorize

T = TypeVar("T")


async def with_database(work: Callable[[], T]) -> T:
    def run() -> T:
        try:
            return work()
        except Exception as error:
            if is_outage(error):
                raise as_problem(error) from None
            raise
        finally:
            connections.close_all()

    return await run_in_threadpool(run)


def _is_ours(address: str) -> bool:
    return validate_host(split_domain_port(address)[0], settings.ALLOWED_HOSTS)


class McpGate:
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        try:
            if not _is_ours(headers.get("host", "")) or not _is_ours(
                headers.get("origin", "//localhost").partition("//")[2]
            ):
                raise Forbidden("The Host or Origin header does not name this app.")
            await with_database(lambda: authorize(headers.get("authorization", ""), Token.Scope.AGENT))
        except Problem as problem:
            challenge = {"WWW-Authenticate": "Bearer"} if problem.status == 401 else None
            return await JSONResponse(problem.body(), problem.status, challenge)(scope, receive, send)
        if scope["method"] != "POST":  # it keeps no sessions, and has nothing to push
            error = {"code": "method_not_allowed", "message": "This route takes POST."}
            return await JSONResponse({"error": error}, 405, {"Allow": "POST"})(scope, receive, send)
        # The SDK takes a second to import, which most users should never pay.
        server = await run_in_threadpool(import_module, "dsh_web.harness.mcp_server")
        return await server.handle(scope, receive, send)  # type: ignore[no-any-return]
