"""The five rules that must always hold."""

import itertools
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from dsh_web.core.errors import Conflict
from dsh_web.harness.events import Event, take_in
from senses.basics.catalogue import SENSES
from senses.engine.state import State
from senses.history import replay
from senses.history.log import set_retracted
from senses.history.loops import add_loop
from senses.history.minds import save_mind
from senses.history.settling import settle_mind
from senses.history.snapshot import look
from senses.models import Mind, SenseSettings
from senses.wording.readings import read_all
from tests.support.work import GREEN, edit, red, say

pytestmark = pytest.mark.usefixtures("clock", "mind")

KINDS = [
    "message",
    "praise",
    "rebuke",
    "tool_ok",
    "tool_failed",
    "turn_done",
    "turn_stopped",
    "turn_failed",
    "activity",
]
STEPS = [{"kind": kind} for kind in KINDS]
#: Reds are the likeliest, so that some histories get stuck.
STEPS += [*[red()] * 8, GREEN, edit(), edit(kind="tool_failed"), say("still broken"), say("that works")]
minutes = st.one_of(st.integers(1, 8), st.integers(1, 3000))
levels = st.sampled_from([0, 0.1, 0.5, 1])
histories = st.lists(st.tuples(minutes, st.sampled_from(KINDS), levels), min_size=1, max_size=30)
steps = st.builds(lambda step, session: step | {"session": session}, st.sampled_from(STEPS), st.sampled_from("aaab"))
work = st.lists(st.tuples(st.integers(1, 40), steps, levels), min_size=10, max_size=30)
numbers = itertools.count()


def new_mind(**fields):
    return save_mind(Mind(**{"slug": f"m{next(numbers)}", "created_at": timezone.now() - timedelta(days=3)} | fields))


def events(mind, history):
    """A step is a kind, or an event's fields."""
    now = timezone.now()
    fields = [step if isinstance(step, dict) else {"kind": step} for _ago, step, _level in history]
    return [
        Event(id=f"e{n}", mind=mind.slug, at=now - timedelta(minutes=ago), level=level, **fields[n])
        for n, (ago, _step, level) in enumerate(history)
    ]


def readings(mind, at=None):
    sessions = mind.sessions.filter(is_empty=False)
    return read_all(look(mind, at)), {each.key: (each.started_at, each.last_at, each.work) for each in sessions}


@given(histories | work, st.randoms())
def test_order_repeats_settling_and_reading_change_nothing(history, random):
    plain, troubled = new_mind(), new_mind()
    take_in(events(plain, history))
    arrivals = events(troubled, history) * 2
    random.shuffle(arrivals)
    for event in arrivals:
        take_in([event])
        random.choice([settle_mind, look])(troubled)
    for at in (None, timezone.now() - timedelta(minutes=random.randrange(3000))):
        assert readings(troubled, at) == readings(plain, at)


@given(histories | work, st.data())
def test_retracting_equals_never_having_sent(history, data):
    gone = data.draw(st.integers(0, len(history) - 1))
    whole, spared, retracted = new_mind(), new_mind(), new_mind()
    take_in(events(whole, history))
    take_in([event for event in events(spared, history) if event.id != f"e{gone}"])
    take_in(events(retracted, history))
    settle_mind(retracted)
    stimulus = retracted.stimuli.get(event_id=f"e{gone}")
    set_retracted(stimulus, True)
    assert take_in(events(retracted, history)).accepted == 0
    assert readings(retracted) == readings(spared)
    set_retracted(stimulus, False)
    assert readings(retracted) == readings(whole)


@given(histories)
def test_simulate_agrees_with_a_live_mind(api, history):
    mind = new_mind(created_at=timezone.now() - timedelta(minutes=3000))
    live = sorted(events(mind, history), key=lambda event: (event.at, event.id))
    take_in(live)
    simulated = [
        {"minute": (event.at - mind.created_at).total_seconds() / 60, "kind": event.kind, "level": event.level}
        for event in live
    ]
    rows = api.post("/simulate", minutes=3000, step=3000, events=simulated, **{"from": mind.created_at.isoformat()})[
        "rows"
    ]
    assert rows[-1]["senses"] == api.get(f"/minds/{mind.slug}/senses")


@given(histories)
def test_a_settled_read_replays_nothing_and_keeps_one_checkpoint_an_hour(history):
    mind = new_mind()
    for event in sorted(events(mind, history), key=lambda event: event.at):
        take_in([event])
        settle_mind(mind)
    assert list(replay.resume(mind, timezone.now(), timezone.now())[2]) == []
    hours = {at.timestamp() // 3600 for at in mind.stimuli.values_list("at", flat=True)}
    assert sorted(at.timestamp() // 3600 for at in mind.checkpoints.values_list("at", flat=True)) == sorted(hours)


def test_a_backlog_is_settled_in_strides(monkeypatch):
    monkeypatch.setattr("senses.history.settling.STRIDE", 7)
    mind = new_mind()
    take_in(events(mind, [(n * 7 // 3 + 1, KINDS[n % 9], 0.5) for n in range(100)]))
    before = readings(mind)
    settle_mind(mind)
    monkeypatch.delattr(State, "apply")
    assert readings(mind) == before


@pytest.mark.parametrize("page", ["", "?span=week", "project/log/", "project/sessions/", "project/loops/resolved/"])
def test_a_page_read_writes_nothing(mind, user, page):
    """The mind has a backlog to settle and a pose that the agent has not seen: both tempt a read to write."""
    user.get("/senses/")  # the first visit stores the default settings
    take_in(events(mind, [(90, "praise", 0), (5, red() | {"session": "a"}, 0)]))
    add_loop(mind, "A loop")
    take_in([Event(id="last", mind=mind.slug, kind="rebuke")])
    with CaptureQueriesContext(connection) as queries:
        assert user.get(f"/senses/{page}").status_code == 200
        readings(mind)
    assert {query["sql"].split()[0] for query in queries} - {"DECLARE"} == {"SELECT"}


def test_a_mind_begins_at_its_earliest_stimulus(mind):
    take_in(events(mind, [(240, "activity", 0)]))
    assert look(mind).moment.saturations["connection"] == pytest.approx(0.55 / 2.718281828459045)


def test_events_stamped_on_arrival_keep_their_order():
    moods = []
    for kinds in (["praise", "rebuke"], ["rebuke", "praise"]):
        mind = new_mind()
        take_in([Event(id=name, kind=kind, mind=mind.slug) for name, kind in zip("za", kinds, strict=True)])
        moods.append(look(mind).moment.state.values["valence"])
    assert moods[0] < 0 < moods[1]


def test_a_change_of_temperament_leaves_the_past_alone(clock):
    mind = new_mind()
    take_in(events(mind, [(5, "rebuke", 0)]))
    then, before = timezone.now(), readings(mind)
    clock.shift(60)
    mind.temperament = "classic"
    save_mind(mind)
    assert readings(mind, then) == before
    valence = look(mind).moment.state.values["valence"]
    take_in([Event(id="later", kind="rebuke", mind=mind.slug)])
    assert look(mind).moment.state.values["valence"] == valence


def test_temperaments_and_loops_cannot_be_retracted(mind):
    add_loop(mind, "x")
    assert mind.stimuli.count() == 2
    for stimulus in mind.stimuli.all():
        with pytest.raises(Conflict):
            set_retracted(stimulus, True)


@given(histories, st.sampled_from(["Asia/Shanghai", "America/New_York", "Australia/Lord_Howe"]))
def test_only_the_clock_face_is_local(clock, history, zone):
    clock.move_to("2026-11-02T00:00:00+00:00", tick=False)  # New York has just set its clocks back
    utc, local = new_mind(), new_mind(timezone=zone)
    take_in(events(utc, history) + events(local, history))
    assert look(local).moment.state.values == look(utc).moment.state.values
    assert look(local).moment.idle == look(utc).moment.idle
    assert look(local).moment.clock.hour != look(utc).moment.clock.hour


@given(histories, st.sampled_from(SENSES))
def test_a_disabled_sense_leaves_the_others_as_they_were(api, history, sense):
    mind = new_mind()
    take_in(events(mind, history))
    SenseSettings.objects.update(disabled=[])
    before = api.get(f"/minds/{mind.slug}/senses")
    SenseSettings.objects.update(disabled=[sense])
    assert api.get(f"/minds/{mind.slug}/senses") == before | {sense: before[sense] | {"active": False}}
    assert f"sense_{sense}" not in [tool["name"] for tool in api.get("/tools")["tools"]]
    assert api.post(f"/tools/sense_{sense}", 409)["error"]["code"] == "disabled"
