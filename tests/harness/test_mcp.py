import asyncio

import httpx
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


def test_the_official_client_lists_and_calls_the_tools(app):
    app.start().post("/minds", slug="far", workspace="/far", remote=True)

    async def talk(query):
        token = {"Authorization": f"Bearer {app.connection['token']}"}
        http = httpx2.AsyncClient(headers=token, trust_env=False, timeout=120)
        async with http, Client(streamable_http_client(f"{app.url}/mcp{query}", http_client=http)) as client:
            tools = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
            wrong = await client.call_tool("sense_all", {"colour": 1})
            return tools, wrong, await client.call_tool("sense_unresolved_weight", {"add": query})

    for count, query in enumerate(["?mind=far", "?cwd=/far/src"], 1):
        tools, wrong, added = asyncio.run(talk(query))
        assert added.structured_content["reading"]["count"] == count
    assert (len(tools), tools["sense_all"], tools["sense_unresolved_weight"]) == (14, True, False)
    assert (wrong.is_error, "colour" in wrong.content[0].text) == (True, True)
    assert app.reading("unresolved_weight")["count"] == 0


def test_it_needs_a_token_and_our_own_host_and_origin(app):
    token = {"Authorization": f"Bearer {app.start().token}", "Accept": "application/json, text/event-stream"}
    tries = [
        {},
        token | {"Host": "other.test"},
        token | {"Origin": "http://other.test"},
        token | {"Origin": "null"},
        token,
    ]
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    assert [httpx.post(f"{app.url}/mcp", json=body, headers=headers, timeout=120).status_code for headers in tries] == [
        401,
        403,
        403,
        403,
        200,
    ]
