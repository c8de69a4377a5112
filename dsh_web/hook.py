"""What Claude Code and Codex run for each hook. It only forwards, and never fails or stalls a turn.

It runs before every prompt, so it imports as little as it can: no Django, and not even `http.client`.
"""

import json
import os
import socket
import sys
import time

TYPE_CHECKING = False  # `typing` takes long to import
if TYPE_CHECKING:
    from typing import Any

HARNESSES = ("claude-code", "codex")
USAGE = f"usage: dsh-web hook {'|'.join(HARNESSES)}\n\nReads a hook's JSON on standard input. See `dsh-web connect`."
PATIENCE_SECONDS = 2
LOOPBACK_SECONDS = 0.2
RESTART_SECONDS = 20
#: On Windows: CREATE_NO_WINDOW and CREATE_NEW_PROCESS_GROUP, so that the app outlives the harness's console. With
#: no console at all, the Python that dsh-web.exe starts would open a window of its own.
DETACHED = 0x8000200 if os.name == "nt" else 0
#: All that the app's readers use.
FORWARDED = (
    *("hook_event_name", "session_id", "cwd", "transcript_path", "prompt_id", "turn_id", "agent_id"),
    *("tool_name", "tool_use_id", "is_interrupt"),
)
#: Of these, each text is cut to its two ends: so many characters of its start, and of its end.
SHORTENED = {
    "prompt": (40_000, 10_000),
    "tool_input": (16_000, 4000),
    "tool_response": (100, 2200),
    "error": (100, 2200),
}
MOST_ITEMS = 200
#: The person sees what these put in `systemMessage`.
SHOWING_HOOKS = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop")


def main(arguments: list[str]) -> None:
    if len(arguments) != 1 or arguments[0] not in HARNESSES:
        print(USAGE)
        return
    try:
        payload = json.loads(sys.stdin.buffer.read())
        answer = ask(arguments[0], payload)
    except Exception:
        answer = {}
    output: dict[str, object] = {}
    if context := context_in(answer):
        output["hookSpecificOutput"] = {"hookEventName": payload["hook_event_name"], "additionalContext": context}
    if notices := answer.get("notices"):
        output["systemMessage"] = "\n".join(f"[dsh-web] {notice}" for notice in notices)
    print(json.dumps(output))


def forward(harness: str, payload: dict[str, object]) -> str:
    """Returns what to add to the model's context: a turn's note, or a nudge in the middle of one."""
    return context_in(ask(harness, payload))


def context_in(answer: "dict[str, Any]") -> str:
    return str(answer.get("text") or "\n".join(nudge["text"] for nudge in answer.get("nudges", ())))


def ask(harness: str, payload: dict[str, object]) -> "dict[str, Any]":
    folder = data_folder()
    event = slim(payload)
    notices = payload["hook_event_name"] in SHOWING_HOOKS
    try:
        if payload["hook_event_name"] == "UserPromptSubmit":
            turn = {"harness": harness, "cwd": payload.get("cwd"), "native": event, "notices": notices}
            return post(folder, "/context", turn)
        return post(folder, f"/harness/{harness}/events", {"events": [event], "notices": notices})
    except (OSError, ValueError) as error:
        leave_marker(folder, harness, str(payload.get("transcript_path") or ""))
        if isinstance(error, ConnectionRefusedError | FileNotFoundError):
            autostart(folder, harness)
    return {}


def slim(payload: dict[str, object]) -> dict[str, object]:
    event = {key: payload[key] for key in FORWARDED if key in payload}
    for key, (head, tail) in SHORTENED.items():
        if key in payload:
            event[key] = shorten(payload[key], head, tail)
    if isinstance(calls := payload.get("tool_calls"), list):
        event["tool_calls"] = [slim(call) for call in calls]
    return event


def shorten(value: object, head: int, tail: int) -> object:
    if isinstance(value, str) and len(value) > head + tail:
        return f"{value[:head]}\n{value[-tail:]}"
    if isinstance(value, dict):
        return {key: shorten(each, head, tail) for key, each in value.items()}
    if isinstance(value, list):
        return [shorten(each, head, tail) for each in value[-MOST_ITEMS:]]
    return value


def read(folder: str, name: str) -> dict[str, str]:
    with open(os.path.join(folder, name), "rb") as file:
        return dict(json.load(file))


def post(folder: str, path: str, body: dict[str, object]) -> "dict[str, Any]":
    connection = read(folder, "connection.json")
    data = json.dumps(body).encode()
    scheme, _slashes, address = connection["url"].partition("://")
    host, _colon, port = address.rpartition(":")
    if not port.isdecimal():
        host = address
        port = scheme
    head = (
        f"POST /api/v1{path} HTTP/1.0\r\nHost: {address}\r\nAuthorization: Bearer {connection['token']}\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n"
    )
    deadline = time.monotonic() + PATIENCE_SECONDS
    link = connect(host.strip("[]"), port)
    if scheme == "https":
        import ssl

        link = ssl.create_default_context().wrap_socket(link, server_hostname=host)
    answer = b""
    with link:
        link.sendall(head.encode() + data)
        while chunk := link.recv(65_536):
            answer += chunk
            link.settimeout(max(0.001, deadline - time.monotonic()))
    if answer.split(b" ", 2)[1:2] != [b"200"]:
        raise ValueError("refused")
    return dict(json.loads(answer.partition(b"\r\n\r\n")[2]))


def connect(host: str, port: str) -> socket.socket:
    """Windows takes two seconds to refuse a closed port of its own, where an open one answers at once."""
    seconds = LOOPBACK_SECONDS if host in ("127.0.0.1", "localhost", "::1") else PATIENCE_SECONDS
    try:
        # As bytes, the name needs no IDNA tables.
        link = socket.create_connection((host.encode(), port), seconds)  # type: ignore[arg-type]
    except TimeoutError:
        raise ConnectionRefusedError from None
    link.settimeout(PATIENCE_SECONDS)
    return link


def data_folder() -> str:
    return os.path.join(os.path.expanduser(os.environ.get("DSH_HOME") or "~/.dsh"), "dsh-web")


def leave_marker(folder: str, harness: str, transcript: str) -> None:
    """Note which log is behind. The app catches up from it when it is back."""
    if transcript and os.path.isdir(folder):
        marker = os.path.join(folder, "behind", f"{harness}-{os.path.basename(transcript)[-150:]}.json")
        os.makedirs(os.path.dirname(marker), exist_ok=True)
        with open(f"{marker}.{os.getpid()}", "w", encoding="utf-8") as file:
            json.dump({"harness": harness, "path": transcript}, file)
        os.replace(file.name, marker)


def autostart(folder: str, harness: str) -> None:
    """If two start it at once, the second `serve` finds the first one's lock and ends."""
    command = read(folder, f"autostart-{harness}.json")["command"]
    log = os.path.join(folder, "serve.log")
    if not os.path.exists(log) or abs(time.time() - os.path.getmtime(log)) > RESTART_SECONDS:
        import subprocess

        with open(log, "ab") as output:
            os.utime(log)
            subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                creationflags=DETACHED,
            )
