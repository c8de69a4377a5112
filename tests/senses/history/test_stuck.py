import pytest

from dsh_web.core.models import Preferences
from senses.models import SenseSettings
from tests.support.work import GREEN, Session, edit, red, say, shell

LOOK = shell("ls build", "app.js")
BAD_EDIT = edit(kind="tool_failed")
OUTAGE = shell("npm install", "npm error getaddrinfo ENOTFOUND", "tool_failed")
STUCK = {
    "repeat": [LOOK, shell("pwd", "/shop"), LOOK, LOOK, shell("date", "Monday"), LOOK],
    "red": [red(seconds=1), edit(), red(seconds=2.5), edit(), red(), say("保存按钮点了没反应"), red()],
    "edit": [BAD_EDIT, {"kind": "tool_ok", "tool": "read", "path": "src/shop.py"}, BAD_EDIT, BAD_EDIT],
    "setbacks": [say("still blank"), say("保存按钮点了没反应"), say("谁让你删的"), say("same error as before")],
}
NOT_STUCK = {
    "a poll that sleeps": [shell("sleep 5; curl localhost/health", "starting")] * 6,
    "a poll after a wait": [shell("sleep 5"), shell("curl localhost/health", "starting")] * 6,
    "a look at a background job": [{"kind": "tool_ok", "input": "job 1", "output": "running", "waiting": True}] * 6,
    "output that changes": [shell("wc -l log", f"{count} log") for count in range(6)],
    "fewer failures": [red("abcdef"[count:]) for count in range(6)],
    "other failures": [red([name]) for name in "abcdef"],
    "an outage": [OUTAGE] * 6,
    "a rate limit": [shell("gh pr list", "API rate limit exceeded", "tool_failed")] * 6,
    "edits between the repeats": [LOOK, edit()] * 6,
    "messages between the repeats": [LOOK, say("go on")] * 6,
    "repeats far apart": [LOOK, *(shell(f"cat {name}", name) for name in "abcd")] * 4,
    "a green run between": [red(), edit(), red(), edit(), red(), GREEN, edit(), red()],
    "failed edits of several files": [edit(name, "tool_failed") for name in "abab"],
    "an edit that worked between": [BAD_EDIT, BAD_EDIT, edit(), BAD_EDIT],
    "a request between setbacks": [say("still blank"), say("still blank"), say("add a footer"), say("still blank")],
    "two subagents": [red() | {"agent": name} for name in "ababab"],
    "calls that say nothing of themselves": [{"kind": "tool_failed"}] * 6,
}


@pytest.fixture
def session(clock, api):
    return Session(api, clock)


@pytest.mark.parametrize("rule", STUCK)
def test_each_rule_fires_on_its_last_step_and_nudges_once(session, rule):
    *before, last = STUCK[rule]
    assert session.do(*before).episodes == []
    assert session.do(last, last, last).episodes == [(rule, True)]
    assert len(session.nudges) == 1


@pytest.mark.parametrize("case", NOT_STUCK)
def test_waiting_and_progress_are_not_being_stuck(session, case):
    session.do(*NOT_STUCK[case])
    assert (session.episodes, session.nudges) == ([], [])


@pytest.mark.parametrize("step", [GREEN, say("that works"), say("add a footer")])
def test_what_ends_an_episode(session, step):
    assert session.do(*[red()] * 4, say("still broken")).episodes == [("red", True)]
    assert session.do(step).episodes == [("red", False)]


def test_half_an_hour_of_quiet_ends_it_too(clock, session):
    session.do(*[red()] * 4)
    clock.shift(29 * 60)
    assert session.episodes == [("red", True)]
    clock.shift(60)
    assert session.episodes == [("red", False)]


def test_two_sessions_do_not_end_each_others_runs(clock, api, session):
    other = Session(api, clock, "two")
    for _round in range(4):
        session.do(red())
        other.do(say("add a footer"), edit())
    assert (session.episodes, other.episodes, other.nudges) == ([("red", True)], [], [])


def test_the_nudge_states_the_fact_and_names_the_life_that_fits(api, session):
    api.add_life("poet", description="Writes sonnets")
    api.add_life("sleuth", description="Debugging and testing")
    [nudge] = session.do(*[red()] * 4).nudges
    assert "pytest has failed the same way 4 times in 3 minutes" in nudge
    assert nudge.endswith("can ask sleuth.")


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_the_nudge_the_note_and_sense_all_keep_their_sizes(api, session, language):
    Preferences(language=language).save()
    api.add_life("a" * 60, description="debugging")
    checks = [shell(name, "boom", "tool_failed") for name in ("mypy", "tsc", "cargo clippy", "npm run build", "go vet")]
    session.do(*checks, *[edit("很长的名字" * 20, "tool_failed")] * 3, *[red()] * 4, {"kind": "turn_done"})
    note = api.post("/context")["text"]
    gist = api.client.post("/api/v1/tools/sense_all", {}, "application/json").content
    assert [len(nudge.encode()) <= 300 for nudge in session.nudges] == [True, True]
    assert ("pytest" in note, len(note.encode()) <= 400) == (True, True)
    assert (b"pytest" in gist, len(gist) <= 1200) == (True, True)


def test_a_setting_turns_nudges_off(session):
    SenseSettings(nudges=False).save()
    session.do(*[red()] * 4)
    assert (session.episodes, session.nudges) == ([("red", True)], [])


def test_old_events_give_the_episode_and_no_nudge(api, session):
    events = [red() | {"id": f"e{n}", "session": "one", "at": f"2026-11-10T11:4{n}:00Z"} for n in range(4)]
    assert "nudges" not in api.post("/events", events=events)
    assert session.episodes == [("red", True)]
