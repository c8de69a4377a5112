"""A connection says when it is broken, and a call that nobody waits for ends."""

import json
import subprocess
import threading
import tomllib
from contextlib import suppress

import httpx
import pytest
import zstandard

from dsh_web.core import connection
from dsh_web.harness import catching_up, logs
from dsh_web.harness.connectors import hooks
from tests.harness.test_hooks import started_for
from tests.support import eventually
from tests.support.model import hang


def rpc(method, **params):
    return {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}


def post(app, body, timeout=30):
    headers = {"Authorization": f"Bearer {app.token}", "Accept": "application/json, text/event-stream"}
    return httpx.post(f"{app.url}/mcp", json=body, headers=headers, timeout=timeout, trust_env=False)


@pytest.mark.parametrize("harness", ["claude-code", "codex"])
def test_after_a_revocation_the_card_offers_connect(command, user, harness):
    button = f'name="connect" value="{harness}"'
    command("connect", harness)
    assert button not in user.get("/settings/connections/").text
    connection.revoke("harness")
    assert button in user.get("/settings/connections/").text
    user.post("/settings/connections/", {"connect": harness})
    assert button not in user.get("/settings/connections/").text


def test_the_first_releases_row_is_replaced(command, settings):
    patch = settings.DSH_HOME / "cordis.patch.yml"
    patch.write_text("- {insert: [{id: dsh-web, name: ./dsh-web/bridge/index.js}]}\n")
    assert "up to date" in command("connect", "dsh")
    assert patch.read_text() == "- {insert: [{id: dsh-web, name: dsh-web-bridge}]}\n"
    assert (settings.DSH_HOME / "node_modules" / "dsh-web-bridge" / "index.js").is_file()


def test_a_consultation_is_given_its_time_and_powershell_its_ampersand(command, home, monkeypatch):
    command("connect", "claude-code")
    assert json.loads((home / ".claude.json").read_text())["mcpServers"]["dsh-web"]["timeout"] == 200_000
    monkeypatch.setattr(hooks, "command_line", lambda *words: '"C:/My Tools/dsh-web.exe" hook codex')
    assert hooks.Codex().hook_command() == '& "C:/My Tools/dsh-web.exe" hook codex'


def test_mcp_errors_and_abandoned_calls(model, app):
    app.start().post("/lives", id="mentor", name="Mentor", category="business", persona="You advise.")
    assert post(app, rpc("tools/call", name="nothing")).json()["error"]["code"] == -32602
    assert httpx.post(f"{app.url}/mcp", trust_env=False).headers["WWW-Authenticate"] == "Bearer"
    model.default = hang()
    question = {"id": "mentor", "question": "Well?"}
    call = rpc("tools/call", name="consult_digital_life", arguments=question)
    with suppress(httpx.TimeoutException):
        post(app, call, timeout=1)
    with suppress(httpx.TimeoutException):
        app.http.post("/tools/consult_digital_life", json={"arguments": question}, timeout=1)
    waiting = threading.Thread(target=post, args=(app, call | {"id": 8}))
    waiting.start()
    eventually(lambda: len(model.requests) == 3)
    post(app, {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 8}})
    waiting.join()
    eventually(lambda: app.python("print(Consultation.objects.filter(error__contains='interrupted').count())") == "3")


def test_with_autostart_the_session_that_starts_the_app_has_tools(app, home):
    app.start().stop()
    app.run("connect", "codex", "--autostart")
    server = tomllib.loads((home / ".codex" / "config.toml").read_text())["mcp_servers"]["dsh-web"]
    try:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([server["command"], *server["args"]], env=app.env | server["env"], **pipes) as relay:
            print(json.dumps(rpc("tools/list")), file=relay.stdin, flush=True)
            assert "sense_all" in relay.stdout.readline()
    finally:
        for process in started_for(app):
            process.kill()


def test_a_compressed_log_is_read_on_from_where_it_was_left(mind, workspace, home, monkeypatch):
    def frame(native):
        return zstandard.compress(json.dumps(native).encode() + b"\n")

    def turn(number):
        return frame({"type": "turn/end", "data": {"turn": number, "reason": {"kind": "completed"}}})

    log = home / "session.v4.jsonl.zstd"
    whole = frame({"type": "session", "id": "one", "cwd": str(workspace)}) + b"".join(map(turn, range(50)))
    log.write_bytes(whole + turn(50)[:9])
    catching_up.follow("dsh", log)
    parsed = []
    monkeypatch.setattr(logs, "parse_json", lambda line: parsed.append(line) or json.loads(line))
    log.write_bytes(whole + turn(50))
    catching_up.catch_up()
    assert (mind.stimuli.filter(kind="turn_done").count(), len(parsed)) == (51, 2)
