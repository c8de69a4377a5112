"""What Claude Code's and Codex's hooks and logs must count, and must not."""

import json
import shutil

import pytest

from dsh_web.core.errors import Conflict
from dsh_web.harness import tasks
from dsh_web.harness.mcp_callers import folder_of
from dsh_web.harness.readers.claude_code import ClaudeCodeReader
from senses.models import Stimulus
from tests.harness.test_dsh_reader import counted
from tests.support import DATA, json_lines
from tests.support.work import red
from voice.models import Entry, VoiceSettings

REPORTS = DATA / "reports"
CLAUDE = ".claude/projects/shop"
CODEX = ".codex/sessions/2026/12/25"
TURN = {"message": 1, "turn_done": 1}


@pytest.fixture(autouse=True)
def _that_day(time_machine, mind):
    time_machine.move_to("2026-12-25T09:05:00+00:00")
    VoiceSettings(min_chars=1).save()


@pytest.fixture
def hook(api, workspace):
    def send(harness, name, **fields):
        common = {
            "hook_event_name": name,
            "session_id": "one",
            "cwd": str(workspace),
            "prompt_id": "p1",
            "turn_id": "s",
        }
        return api.post(f"/harness/{harness}/events", events=[common | fields])

    return send


@pytest.fixture
def lines(api, workspace):
    def send(harness, natives):
        here = json.dumps(natives).replace('"/project"', json.dumps(str(workspace)))
        return api.post(f"/harness/{harness}/events", events=json.loads(here))

    return send


def install(name, target, workspace):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(REPORTS / f"{name}.jsonl", target)
    if (REPORTS / name).is_dir():
        shutil.copytree(REPORTS / name, target.with_suffix(""))
    for path in target.parent.rglob("*.jsonl"):
        path.write_text(path.read_text().replace('"/project"', json.dumps(str(workspace))))
    return target


def item(**fields):
    payload = {"type": "item_completed", "turn_id": "s", "item": fields}
    return {"timestamp": "2026-12-25T09:01:02Z", "type": "event_msg", "payload": payload}


@pytest.mark.parametrize(
    ("name", "harness", "path", "felt", "entries"),
    [
        ("claude-queued", "claude-code", f"{CLAUDE}/one.jsonl", TURN | {"message": 2, "tool_ok": 1}, 0),
        ("claude-workflow", "claude-code", f"{CLAUDE}/one.jsonl", TURN | {"tool_ok": 1}, 1),
        ("codex-steer", "codex", f"{CODEX}/rollout-1.jsonl", TURN | {"message": 2, "tool_ok": 1}, 0),
        ("codex-legacy", "codex", f"{CODEX}/rollout-1.jsonl", TURN | {"tool_ok": 2, "tool_failed": 1}, 1),
    ],
)
def test_past_sessions_are_adopted_once(api, command, home, workspace, name, harness, path, felt, entries):
    install(name, home / path, workspace)
    command("adopt", "--from", harness, "--dry-run")
    assert not counted()
    for _twice in range(2):
        command("adopt", "--from", harness)
    assert (counted(), Entry.objects.count()) == (felt, entries)
    assert [session["harness"] for session in api.get("/minds/default/sessions")["sessions"]] == [harness]


def test_a_folder_that_is_not_watched_is_named_and_left_out(command, home, tmp_path):
    install("claude-queued", home / CLAUDE / "one.jsonl", tmp_path / "elsewhere")
    assert "elsewhere" in command("adopt", "--from", "claude-code")
    assert not counted()


@pytest.mark.parametrize(
    ("name", "harness", "prompts"),
    [
        ("claude-queued", "claude-code", ["Rename the price column.", "That's wrong, leave the old column alone."]),
        ("codex-steer", "codex", ["Tidy the imports.", "That's wrong, only the tests folder."]),
    ],
)
@pytest.mark.parametrize("log_first", [True, False])
def test_a_message_typed_mid_turn_counts_once(hook, lines, name, harness, prompts, log_first):
    if log_first:
        lines(harness, json_lines(REPORTS / f"{name}.jsonl"))
    for prompt in prompts:
        hook(harness, "UserPromptSubmit", prompt=prompt)
    assert counted()["message"] == 2
    lines(harness, json_lines(REPORTS / f"{name}.jsonl"))
    assert list(Stimulus.objects.filter(kind="message").order_by("pk").values_list("detail", flat=True)) == [
        "",
        "rebuke",
    ]


def test_what_the_first_release_stored_does_not_count_again(api, lines):
    for key, kind in {"prompt:p1": "message", "tool:p1:t1": "tool_ok", "turn:p1": "turn_done"}.items():
        api.post("/events", events=[{"id": f"claude-code:{key}", "kind": kind}])
    assert lines("claude-code", json_lines(REPORTS / "claude-queued.jsonl"))["accepted"] == 1  # the queued message


def test_a_fork_does_not_count_its_parents_results_again(lines):
    parent = json_lines(REPORTS / "claude-queued.jsonl")
    fork = [line | {"sessionId": "fork"} | ({"promptId": "new"} if "promptId" in line else {}) for line in parent]
    fork[0]["turnPromptId"] = "p1"
    lines("claude-code", parent)
    assert lines("claude-code", fork)["accepted"] == 0


def test_slash_commands_and_refused_calls_are_nothing(hook):
    hook("claude-code", "UserPromptSubmit", prompt="/compact")
    hook("codex", "UserPromptSubmit", prompt="/compact")
    refusal = "Permission to use Bash with command rm -rf build has been denied."
    hook("claude-code", "PostToolUseFailure", tool_name="Bash", tool_use_id="t1", error=refusal)
    assert not counted()
    hook("claude-code", "UserPromptSubmit", prompt="/etc/hosts has the wrong address")
    assert counted() == {"message": 1}


@pytest.mark.parametrize(
    ("harness", "name", "kind"),
    [
        ("claude-code", "Interrupt", "turn_stopped"),
        ("claude-code", "StopFailure", "turn_failed"),
        ("codex", "Interrupt", "turn_stopped"),
    ],
)
def test_the_other_ways_that_a_turn_ends(hook, harness, name, kind):
    hook(harness, name)
    hook(harness, "Stop", prompt_id="p2", turn_id="p2", agent_id="helper")
    assert counted() == {kind: 1}


def test_an_edit_that_does_not_apply_is_seen_in_the_batch_and_nudged(hook):
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "/shop/cart.py"}}
    edit["tool_response"] = "<tool_use_error>String to replace not found in file.</tool_use_error>"
    answers = [hook("claude-code", "PostToolBatch", tool_calls=[edit | {"tool_use_id": name}]) for name in "abc"]
    assert ["nudges" in answer for answer in answers] == [False, False, True]
    assert "3 edits of cart.py" in answers[-1]["nudges"][0]["text"]


def test_codex_failures_are_the_real_ones(lines):
    failed = {"type": "CommandExecution", "status": "failed"}
    patch = {"type": "custom_tool_call", "call_id": "c", "name": "apply_patch", "input": "*** Update File: cart.py"}
    refusal = {"type": "custom_tool_call_output", "call_id": "c", "output": "apply_patch verification failed: no"}
    opening = json_lines(REPORTS / "codex-steer.jsonl")[:2]
    search = item(**failed, id="a", command=["bash", "-lc", "rg price"], exit_code=1, aggregated_output="")
    stopped = item(**failed, id="b", command=["bash", "-lc", "make"], exit_code=-1)
    lines("codex", [*opening, search, stopped])
    assert counted() == {"tool_ok": 1}
    lines("codex", [*opening, *({"type": "response_item", "payload": each} for each in (patch, refusal))])
    assert Stimulus.objects.get(kind="tool_failed").call["name"] == "cart.py"


def test_a_nudge_that_no_hook_could_carry_comes_in_the_next_note(api, workspace, lines):
    run = red()
    reds = [
        item(
            type="CommandExecution",
            id=name,
            status="completed",
            command=run["command"],
            aggregated_output=run["output"],
        )
        for name in "abcd"
    ]
    meta, started = json_lines(REPORTS / "codex-steer.jsonl")[:2]
    assert "nudges" not in lines("codex", [meta, started, *reds])
    notes = [api.post("/context", cwd=str(workspace), session=meta["payload"]["id"])["text"] for _twice in range(2)]
    assert ["Step back" in note for note in notes] == [True, False]


def test_what_cannot_be_read_is_counted_logged_and_shown(hook, user, home, caplog):
    (home / "one.jsonl").write_text('{"type": "user", "msg": "my secret"}\nnot json\n')
    hook("claude-code", "UserPromptSubmit", text="my secret", transcript_path=str(home / "one.jsonl"))
    tasks.catch_up()
    page = user.get("/settings/connections/").text
    assert "Events that could not be read: 3." in page
    assert "UserPromptSubmit: no 'prompt'" in caplog.text
    assert "my secret" not in page + caplog.text


def test_an_mcp_call_belongs_to_the_session_that_made_it(api, hook):
    for name in ("shop", "blog"):
        api.post("/minds", slug=name, workspace=f"/{name}", remote=True)
        place = {"cwd": f"/{name}", "session_id": name}
        hook("claude-code", "PreToolUse", tool_name="mcp__dsh-web__sense_all", tool_use_id=f"use-{name}", **place)
        hook("codex", "SessionStart", **place)
    assert folder_of("claude-code", {"claudecode/toolUseId": "use-shop"}) == "/shop"
    assert folder_of("codex", {"x-codex-turn-metadata": {"session_id": "shop"}}) == "/shop"
    with pytest.raises(Conflict, match="several projects"):
        folder_of("claude-code", {})


def test_an_older_transcript_ends_its_turns_with_a_system_line(db):
    lines = [
        {"type": "user", "uuid": "one", "message": {"content": "Tidy up"}},
        {"type": "assistant", "uuid": "two", "message": {"content": [], "stop_reason": None}},
        {"type": "system", "subtype": "stop_hook_summary"},
        {"type": "system", "subtype": "turn_duration"},
        {"type": "system", "subtype": "compact_boundary"},
    ]
    events = {event.id: event.kind for event in ClaudeCodeReader({"session": "old"}).read(lines)}
    assert list(events.values()) == ["message", "turn_done"]
