"""An MCP server on standard input and output that passes calls on to the app, and starts it if it is down.

Codex gives a server about a second to list its tools, and then begins the turn without them. The app takes longer
to start, so the opening of a session is answered here, and only a call of a tool waits for the app.
"""

import json
import sys
import threading
import time
import urllib.request
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.error import HTTPError, URLError

from dsh_web import __version__, hook

START_SECONDS = 50
CALL_SECONDS = 240
#: In the data folder: the result of `tools/list`, which the app keeps up to date.
KNOWN_TOOLS = "mcp-tools.json"
PROTOCOLS = ("2025-06-18", "2025-11-25", "2025-03-26", "2024-11-05")
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))

_writing = threading.Lock()


def main(arguments: list[str]) -> None:
    if len(arguments) != 1 or arguments[0] not in hook.HARNESSES:
        sys.exit(f"usage: dsh-web mcp-relay {'|'.join(hook.HARNESSES)}")
    for line in sys.stdin.buffer:
        if line.strip():
            threading.Thread(target=_relay, args=(arguments[0], line), daemon=True).start()


def _relay(harness: str, line: bytes) -> None:
    message = json.loads(line)
    try:
        answer = _answer(harness, message, line)
    except (OSError, ValueError) as error:
        answer = {"error": {"code": -32603, "message": f"dsh-web is not reachable: {error}"}}
    if "id" in message and "method" in message:
        with _writing:
            print(json.dumps({**answer, "jsonrpc": "2.0", "id": message["id"]}), flush=True)


def _answer(harness: str, message: dict[str, Any], line: bytes) -> dict[str, Any]:
    match message.get("method"):
        case "initialize":
            return {"result": _greeting(message.get("params", {}).get("protocolVersion"))}
        case "tools/list":
            return _list_tools(harness, line)
        case "ping":
            return {"result": {}}
        case "tools/call":
            return _post_when_up(harness, line)
        case "notifications/cancelled":
            return _post(harness, line)
    # Codex opens with `server/discover`, and on this answer goes on to `initialize`.
    return {"error": {"code": -32601, "message": "Method not found"}}


def _greeting(protocol: str | None) -> dict[str, Any]:
    return {
        "protocolVersion": protocol if protocol in PROTOCOLS else PROTOCOLS[0],
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "dsh-web", "version": __version__},
    }


def _list_tools(harness: str, line: bytes) -> dict[str, Any]:
    """From the file, since even a running app takes a second over its first MCP request."""
    known = Path(hook.data_folder(), KNOWN_TOOLS)
    with suppress(OSError, ValueError):
        return {"result": json.loads(known.read_bytes())}
    return _post_when_up(harness, line)


def _post_when_up(harness: str, line: bytes) -> dict[str, Any]:
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            return _post(harness, line)
        except (URLError, FileNotFoundError) as error:
            if isinstance(error, HTTPError) or time.monotonic() > deadline:
                raise
        with suppress(FileNotFoundError):
            hook.autostart(hook.data_folder(), harness)
        time.sleep(0.2)


def _post(harness: str, line: bytes) -> dict[str, Any]:
    connection = hook.read(hook.data_folder(), "connection.json")
    headers = {
        "Authorization": f"Bearer {connection['token']}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "X-Dsh-Harness": harness,
    }
    with OPENER.open(urllib.request.Request(f"{connection['url']}/mcp", line, headers), timeout=CALL_SECONDS) as answer:
        return dict(json.loads(answer.read() or "{}"))
