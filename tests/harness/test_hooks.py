"""Claude Code and Codex, from their real logs."""

import json
import signal
import tomllib

import psutil
import pytest
from django.core.management import CommandError

from dsh_web.harness import tasks
from tests.harness.test_dsh_reader import counted
from tests.support import DATA, eventually, json_lines
from voice import tasks as voice_tasks
from voice.models import Entry, VoiceSettings

LOGS = {"claude-code": DATA / "claude-code" / "transcript.jsonl", "codex": DATA / "codex" / "rollout.jsonl"}
#: The hooks and the transcripts were recorded in different runs. These make them one.
SAME_TURN = {
    "433cee57-9678-46bf-a097-01c9697ace95": "dfd77dc6-f716-44e5-ad4d-910498d2bbf2",
    "01a2adc5-8810-7622-bb2b-6a7475c05c00": "01a2adc1-40d7-7920-a8e5-400002e6dbee",
}
FELT = {
    "claude-code": {"message": 1, "tool_ok": 1, "tool_failed": 3, "turn_done": 1},
    "codex": {"message": 1, "tool_ok": 1, "tool_failed": 2, "turn_done": 1},
}


def recording(harness, workspace):
    """Its hooks' payloads, and the path and lines of its transcript."""
    path, text = (
        workspace.parent / "transcript.jsonl",
        LOGS[harness].read_text().replace("/home/user/project", str(workspace)),
    )
    hooks = [hook for hook in json_lines(DATA / harness / "hooks.jsonl") if hook["transcript_path"]]
    for hook in hooks:
        hook.update({key: SAME_TURN[hook[key]] for key in ("prompt_id", "turn_id") if key in hook})
    return [hook | {"cwd": str(workspace), "transcript_path": str(path)} for hook in hooks], path, text


@pytest.mark.parametrize("harness", LOGS)
def test_hooks_and_a_lagging_transcript_count_each_thing_once(model, time_machine, api, workspace, harness):
    time_machine.move_to("2026-12-25T16:00:00+00:00")
    VoiceSettings(min_chars=1).save()
    hooks, path, text = recording(harness, workspace)
    for number, hook in enumerate(hooks):
        path.write_text(text[: len(text) * number // len(hooks)])
        api.post(f"/harness/{harness}/events", events=[hook])
    path.write_text(text)
    tasks.catch_up()
    voice_tasks.sweep()
    assert counted() == FELT[harness]
    assert list(Entry.objects.values_list("state", flat=True)) == ["archived"] * (5 if harness == "claude-code" else 4)
    assert model.requests == []


@pytest.mark.parametrize("harness", LOGS)
def test_our_own_tools_and_machine_written_prompts_are_no_stimuli(api, workspace, harness):
    hooks, path, text = recording(harness, workspace)
    swaps = {"mcp__lab__boom": "mcp__dsh-web__sense_all", '"boom"': '"sense_all"', "hello ": "<task-notification>"}
    sent = json.dumps(hooks)
    for old, new in swaps.items():
        sent, text = sent.replace(old, new), text.replace(old, new)
    path.write_text(text)
    api.post(f"/harness/{harness}/events", events=json.loads(sent))
    assert (counted()["message"], counted()["tool_failed"]) == (0, FELT[harness]["tool_failed"] - 1)


@pytest.mark.parametrize("harness", LOGS)
def test_the_hook_gives_the_note_and_what_it_missed_is_caught_up(app, harness):
    hooks, path, text = recording(harness, app.workspace)
    path.write_text(text)
    assert {app.run("hook", harness, stdin=json.dumps(hook)).stdout for hook in hooks[1:3]} == {"{}\n"}
    assert "hello" not in "".join(marker.read_text() for marker in app.data.glob("behind/*"))
    app.start()
    eventually(
        lambda: (
            app.python("print(Stimulus.objects.filter(kind='tool_failed').count())")
            == str(FELT[harness]["tool_failed"])
        )
    )
    output = json.loads(app.run("hook", harness, stdin=json.dumps(hooks[1])).stdout)["hookSpecificOutput"]
    assert (output["hookEventName"], "not an order" in output["additionalContext"]) == ("UserPromptSubmit", True)
    app.server.popen.send_signal(signal.SIGSTOP)
    assert app.run("hook", harness, stdin=json.dumps(hooks[1])).stdout == "{}\n"


@pytest.mark.parametrize("stdin", ["", "{", "[]", "{}", '{"hook_event_name": "Stop", "transcript_path": 3}'])
def test_the_hook_never_fails(app, stdin):
    assert app.run("hook", "codex", stdin=stdin).stdout == "{}\n"


def started_for(app):
    """The servers that a hook or the bridge started for this test's home."""
    found = psutil.process_iter(["cmdline", "environ"])
    ours = [each for each in found if (each.info["environ"] or {}).get("DSH_HOME", "").rstrip("/") == str(app.home)]
    return [each for each in ours if "serve" in each.info["cmdline"]]


def test_two_harnesses_at_once_start_one_app(app):
    app.start().stop()
    try:
        for harness in LOGS:
            app.run("connect", harness, "--autostart")
            (app.data / "serve.log").unlink(missing_ok=True)
            app.run("hook", harness, stdin='{"hook_event_name": "SessionStart"}')
        eventually(lambda: len(started_for(app)) == 1 and "not running" not in app.run("status").stdout)
        assert app.get("/minds")["minds"][0]["workspace"] == str(app.workspace)
    finally:
        for process in started_for(app):
            process.kill()


FILES = {
    "claude-code": {
        ".claude/settings.json": b'\xef\xbb\xbf{"hooks":{"Stop":'
        b'[{"hooks":[{"type":"command","command":"say \\u597d"}]}]},'
        b'\r\n\t"x": 1.0}',
        ".claude.json": b'{"mcpServers": {"lab": {}}, "half": "\\ud83d"}',
    },
    "codex": {
        ".codex/hooks.json": b"{}",
        ".codex/config.toml": b'# mine\nmodel = "m"  # why\n\n[mcp_servers.lab]\nurl = "u"\n',
    },
}


@pytest.fixture(params=FILES)
def harness(request, home):
    for name, content in FILES[request.param].items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_bytes(content)
    return request.param


def test_connect_twice_and_remove_leave_the_files_as_they_were(command, home, harness):
    assert "The diary stays empty unless" in command("connect", harness)
    hooks, servers = (home / name for name in FILES[harness])
    once = hooks.read_bytes(), servers.read_bytes()
    command("connect", harness)
    assert (hooks.read_bytes(), servers.read_bytes()) == once
    assert json.loads(once[0])["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].endswith(f"hook {harness}")
    listed = (
        tomllib.loads(servers.read_text())["mcp_servers"] if harness == "codex" else json.loads(once[1])["mcpServers"]
    )
    assert (list(listed), listed["dsh-web"]["url"]) == (["lab", "dsh-web"], "http://127.0.0.1:3180/mcp")
    command("connect", harness, "--remove")
    assert {name: (home / name).read_bytes() for name in FILES[harness]} == FILES[harness]


def test_remove_after_the_user_has_edited_takes_only_ours(command, home, harness):
    command("connect", harness)
    for name in FILES[harness]:
        (home / name).write_bytes((home / name).read_bytes() + b"\n")
    command("connect", harness, "--remove")
    for name, content in FILES[harness].items():
        parse = json.loads if name.endswith("json") else bytes.strip
        assert parse((home / name).read_bytes()) == parse(content)


def test_if_one_file_cannot_be_parsed_neither_changes(command, home, harness):
    hooks, servers = FILES[harness]
    (home / servers).write_text("{ // broken")
    with pytest.raises(CommandError, match="left alone"):
        command("connect", harness)
    assert (home / hooks).read_bytes() == FILES[harness][hooks]


def test_connecting_again_brings_older_hooks_up_to_date(command, user, home, harness):
    command("connect", harness)
    path = home / next(iter(FILES[harness]))
    current = json.loads(path.read_bytes())
    older = {name: hooks for name, hooks in current["hooks"].items() if name != "Interrupt"}
    path.write_text(json.dumps(current | {"hooks": older}))
    assert "An older release connected it" in user.get("/settings/connections/").text
    assert "is now up to date" in command("connect", harness)
    assert json.loads(path.read_bytes()) == current
