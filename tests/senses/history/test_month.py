"""A seeded month of realistic events, under `default`."""

from datetime import UTC, datetime

import pytest

from senses.engine.moment import Moment
from senses.engine.playback import play
from senses.engine.state import State
from senses.engine.temperament import AFFECT, DEFAULT, VOCABULARY
from senses.history.scenarios import Story

BEGINS = datetime(2026, 10, 1, tzinfo=UTC).timestamp()
WORDS = {name: set(words) for name, words in VOCABULARY.items() if name != "gate"}
WORDS |= {"tone": WORDS["underlying_tone"], "mask": {"none", "light", "strong"}}


@pytest.fixture(scope="module", params=[1, 2, 3])
def month(request):
    story = Story(BEGINS, request.param)
    story.days(30)
    times = range(int(BEGINS), int(BEGINS) + 30 * 86_400, 300)
    return [Moment(state, UTC) for state in play(State.begin(DEFAULT, BEGINS), story.stimuli, times)]


def test_at_least_50_of_the_60_words_appear(month):
    seen = {(name, moment.words[name]) for moment in month for name in WORDS}
    assert sum(map(len, WORDS.values())) == 60
    assert len(seen) >= 50
    print(f"{len(seen)} words")


def test_no_affect_value_is_pinned(month):
    for name in AFFECT:
        values = [moment.state.values[name] for moment in month]
        assert (-0.99 if name == "valence" else 0.01) < min(values) < max(values) < 0.99


def test_the_gate_never_speaks_at_night_to_someone_who_is_away(month):
    assert {moment.should_speak for moment in month if moment.late and moment.idle >= 30} == {False}
    assert any(moment.should_speak for moment in month)
