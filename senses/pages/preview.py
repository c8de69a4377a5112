"""Two temperaments drawn over the same history. Nothing is stored."""

from dataclasses import dataclass, replace
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from senses.engine.moment import Moment
from senses.engine.playback import play
from senses.engine.state import Kind, State
from senses.engine.temperament import VALUES, Temperament
from senses.history import replay
from senses.history.scenarios import SCENARIOS, Story
from senses.models import Mind
from senses.pages.charts import Axis, Lane, Line
from senses.wording.vocabulary import say

POINTS = 200


@dataclass(frozen=True)
class Preview:
    lanes: list[Lane]
    ticks: list[tuple[str, str]]


def preview(old: Temperament, new: Temperament, mind: Mind, scenario: str = "") -> Preview:
    """Over a scenario, or else over this mind's last day."""
    now = timezone.now()
    if scenario in SCENARIOS:
        _title, hours, tell = SCENARIOS[scenario]
        start = now.astimezone(mind.zone).replace(hour=9, minute=0, second=0, microsecond=0)
        axis = Axis(start, start + timedelta(hours=hours))
        story = Story(start.timestamp())
        tell(story)
        stimuli = story.stimuli
        states = [State.begin(each, start.timestamp()) for each in (old, new)]
    else:
        axis = Axis(now - timedelta(days=1), now)
        lived = replay.counted(mind).filter(at__gt=axis.start, at__lte=now).exclude(kind=Kind.TEMPERAMENT)
        first = replay.state_at(mind, axis.start)
        stimuli = list(replay.in_order(lived))
        states = [replace(first.copy(), temperament=each) for each in (old, new)]
    times = [(axis.start + (axis.end - axis.start) * number / POINTS).timestamp() for number in range(POINTS + 1)]
    before, after = ([Moment(state, mind.zone) for state in play(each, stimuli, times)] for each in states)
    lanes = [
        Lane(
            say("value", name),
            [
                Line(label, axis.path(moments, name, signed=name == "valence"))
                for label, moments in ((_("new"), after), (_("old"), before))
            ],
            signed=name == "valence",
        )
        for name in VALUES
    ]
    return Preview(lanes, axis.ticks(mind.zone))
