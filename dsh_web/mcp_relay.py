"""An MCP server on standard input and output that passes everything on to the app, and starts it if it is down."""

import json
import sys
import threading
import time
import urllib.request
from contextlib import suppress
from typing import Any
from urllib.error import HTTPError, URLError

from dsh_web import hook

START_SECONDS = 50
CALL_SECONDS = 240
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
        answer = _post_when_up(harness, line)
    except (OSError, ValueError) as error:
        answer = {"error": {"code": -32603, "message": f"dsh-web is not reachable: {error}"}}
    if "id" in message and "method" in message:
        with _writing:
            print(json.dumps({**answer, "jsonrpc": "2.0", "id": message["id"]}), flush=True)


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
