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
from senses.models import SenseSettings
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


def test_a_consultation_is_given_its_time(command, home):
    command("connect", "claude-code")
    assert json.loads((home / ".claude.json").read_text())["mcpServers"]["dsh-web"]["timeout"] == 200_000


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
    app.env["DSH_WEB_SETTLE_SECONDS"] = "30"
    app.run("connect", "codex", "--autostart")
    server = tomllib.loads((home / ".codex" / "config.toml").read_text())["mcp_servers"]["dsh-web"]
    assert "DSH_WEB_SETTLE_SECONDS" in server["env_vars"]
    try:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([server["command"], *server["args"]], env=app.env | server["env"], **pipes) as relay:

            def ask(method, **params):
                print(json.dumps(rpc(method, **params)), file=relay.stdin, flush=True)
                answer = json.loads(relay.stdout.readline())
                return answer.get("result") or answer["error"]

            # Codex does not wait for these, so they must not wait for the app.
            assert ask("server/discover")["code"] == -32601
            assert ask("initialize", protocolVersion="2025-06-18")["capabilities"] == {"tools": {}}
            listed = ask("tools/list")
            assert started_for(app) == []
            assert "day_phase" in ask("tools/call", name="sense_time_sense")["content"][0]["text"]
            assert listed["tools"] == post(app, rpc("tools/list")).json()["result"]["tools"]
    finally:
        for process in started_for(app):
            process.kill()


def test_the_relays_list_follows_the_senses_that_are_on(command, settings):
    command("connect", "codex", "--autostart")
    known = settings.DATA_DIR / "mcp-tools.json"
    assert "sense_face" in known.read_text()
    SenseSettings.objects.update_or_create(defaults={"disabled": ["face"]})
    hooks.Codex().renew_relay()
    assert "sense_face" not in known.read_text()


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
