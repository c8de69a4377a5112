"""The registry's tools over MCP."""

import json
from typing import Any

from mcp import types
from mcp.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from dsh_web import __version__
from dsh_web.core import limits
from dsh_web.core.errors import Problem
from dsh_web.core.language import saved_language
from dsh_web.core.text import compact_json, parse_json, storable
from dsh_web.core.tools import Caller, enabled_tools, find_tool
from dsh_web.harness.mcp_callers import folder_of
from dsh_web.harness.mcp_gate import with_database


async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.describe()["parameters"],
                annotations=types.ToolAnnotations(read_only_hint=tool.read_only, destructive_hint=False),
            )
            for tool in await with_database(enabled_tools)
        ]
    )


async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
    def call() -> dict[str, Any]:
        with saved_language():
            arguments = parse_json(json.dumps(params.arguments or {}))
            tool = find_tool(storable(params.name))
            meta = parse_json(json.dumps(params.meta or {}))
            return tool.call(arguments, _caller(context.request, meta) if tool.about_a_mind else Caller())

    try:
        result = await with_database(call)
    except Problem as problem:
        return types.CallToolResult(content=[types.TextContent(text=str(problem))], is_error=True)
    return types.CallToolResult(content=[types.TextContent(text=compact_json(result))], structured_content=result)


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
    async with manager.run():
        await manager.handle_request(scope, receive, send)
