"""What checks and verdicts do to a mind, and the pages that tell of it."""

import pytest

from senses.models import SenseSettings, Stimulus
from senses.models import Session as StoredSession
from tests.support.work import DONE, GREEN, Session, edit, red, say


@pytest.fixture
def session(clock, api):
    return Session(api, clock)


def loops(api):
    return [loop["title"] for loop in api.reading("unresolved_weight")["unresolved_items"]]


def test_a_check_left_red_opens_one_loop_and_green_closes_it(clock, api, session):
    session.do(red())
    assert loops(api) == []
    session.do(DONE, red(), DONE)
    Session(api, clock, "two").do(red(), DONE)
    assert loops(api) == ["pytest is red"]
    before = api.reading("affect_core")["valence"]
    session.do(GREEN)
    assert loops(api) == []
    assert api.reading("affect_core")["valence"] > before + 0.05


def test_after_a_day_the_loop_lapses_with_no_relief(clock, api, session):
    session.do(red(), DONE)
    clock.shift(23 * 3600)
    assert loops(api) == ["pytest is red"]
    clock.shift(3600)
    assert loops(api) == []
    assert api.reading("residue_trace")["dominant_residue"] != "relief"


def test_a_setting_turns_those_loops_off(api, user, session):
    form = user.get("/settings/senses/switches/").context["form"]
    fields = {field.name: field.value() for field in form if field.value() and field.name != "check_loops"}
    user.post("/settings/senses/switches/", fields)
    assert SenseSettings.load().check_loops is False
    session.do(red(), DONE)
    assert loops(api) == []


def test_a_turn_that_leaves_a_check_red_is_no_success(api, session):
    before = session.do(red()).api.reading("affect_core")["valence"]
    session.do(DONE)
    assert api.reading("affect_core")["valence"] < before


def test_the_page_and_the_note_give_the_same_reasons(api, user, session):
    session.do(say("fix the total"), *[red(), edit()] * 4, DONE, say("it is still broken"))
    summary = user.get("/senses/").context["summary"]
    assert summary.startswith("Feeling tense: ")
    assert ("pytest failed 4 times" in summary, "you said it was still broken" in summary) == (True, True)
    note = api.post("/context")["text"]
    assert ("tense" in note, "pytest" in note) == (True, True)


def test_a_new_mind_starts_at_ease(api):
    assert api.reading("body")["posture"] != "slumped"


def test_a_sessions_row_and_its_story(api, user, session):
    reasoning = {"kind": "reasoning", "text": "Why is the total off by one, I wonder. " * 9}
    session.do(say("fix the total"), edit("src/<b>.py"), *[red()] * 4, reasoning, GREEN, DONE)
    session.do({"kind": "tool_ok", "agent": "helper"}, {"kind": "turn_stopped"})
    summary = session.summary
    assert [summary[count] for count in ("messages", "tool_calls", "failures", "turns")] == [1, 7, 4, 2]
    assert summary["checks"] == [{"label": "pytest", "state": "green"}]
    url = f"/senses/project/sessions/{StoredSession.objects.get().pk}/"
    assert url in user.get("/senses/project/sessions/").text
    story = user.get(url)
    styles = [beat.style for beat in story.context["beats"]]
    assert styles == ["said", "calls", *["red"] * 4, "stuck", "diary", "green", "unstuck", "turn", "calls", "turn"]
    assert "edited &lt;b&gt;.py" in story.text


def test_taking_back_a_run_takes_back_the_episode(user, session):
    session.do(*[red()] * 4)
    user.post("/senses/default/retract/", {"retract": Stimulus.objects.filter(kind="tool_failed").first().pk})
    assert (session.episodes, session.summary["failures"]) == ([], 3)
