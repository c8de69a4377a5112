"""The registry's tools over MCP."""

import asyncio
import json
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mcp import MCPError, types
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from dsh_web import __version__
from dsh_web.core import limits
from dsh_web.core.errors import NotFound, Problem
from dsh_web.core.language import saved_language
from dsh_web.core.text import compact_json, parse_json, storable
from dsh_web.core.tools import Caller, find_tool
from dsh_web.harness.mcp_callers import folder_of
from dsh_web.harness.mcp_gate import with_database
from dsh_web.harness.mcp_listing import listing

#: For each call that is running, what tells it that nobody waits for it any more.
_running: dict[tuple[str, ...], list[threading.Event]] = defaultdict(list)


async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
    return types.ListToolsResult.model_validate(await with_database(listing))


async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
    try:
        tool = find_tool(storable(params.name))
    except NotFound as problem:
        raise MCPError(types.INVALID_PARAMS, str(problem)) from None
    abandoned = threading.Event()

    def call() -> dict[str, Any]:
        with saved_language():
            arguments = parse_json(json.dumps(params.arguments or {}))
            meta = parse_json(json.dumps(params.meta or {}))
            caller = _caller(context.request, meta) if tool.about_a_mind else Caller()
            return tool.call(arguments, replace(caller, give_up=abandoned.is_set))

    running = _running[_call_key(context.request, context.request_id)]
    running.append(abandoned)
    watcher = asyncio.create_task(_notice_disconnect(context.request, abandoned))
    try:
        result = await with_database(call)
    except Problem as problem:
        return types.CallToolResult(content=[types.TextContent(text=str(problem))], is_error=True)
    finally:
        watcher.cancel()
        running.remove(abandoned)
        if not running:
            del _running[_call_key(context.request, context.request_id)]
    return types.CallToolResult(content=[types.TextContent(text=compact_json(result))], structured_content=result)


def _call_key(request: Request, request_id: object) -> tuple[str, ...]:
    return request.headers.get("authorization", ""), request.headers.get("x-dsh-harness", ""), str(request_id)


async def _notice_disconnect(request: Request, abandoned: threading.Event) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    abandoned.set()


def _notice_cancellation(request: Request, body: bytes) -> None:
    """It comes as a request of its own. Two sessions can use one id, and then neither call is stopped."""
    with suppress(ValueError):
        match parse_json(body):
            case {"method": "notifications/cancelled", "params": {"requestId": request_id}}:
                running = _running.get(_call_key(request, request_id), [])
                if len(running) == 1:
                    running[0].set()


def _caller(request: Request, meta: dict[str, Any]) -> Caller:
    """By `?mind=` or `?cwd=`, else by what its harness adds to a call."""
    query = {key: storable(value) for key, value in request.query_params.items()}
    if query.get("cwd") or query.get("mind"):
        return Caller(query.get("cwd"), query.get("mind"))
    return Caller(folder_of(request.headers.get("x-dsh-harness", ""), meta))


SERVER = Server("dsh-web", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


async def handle(scope: Scope, receive: Receive, send: Send) -> None:
    """With no sessions to keep, a manager need live no longer than its request."""
    manager = StreamableHTTPSessionManager(
        SERVER, json_response=True, stateless=True, max_request_body_size=limits.BODY_BYTES
    )

    async def watched() -> Message:
        message = await receive()
        if b"notifications/cancelled" in message.get("body", b""):
            _notice_cancellation(Request(scope), message["body"])
        return message

    async with manager.run():
        await manager.handle_request(scope, watched, send)
