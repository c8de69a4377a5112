"""A mind's day, week or month."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from senses.engine.moment import Moment
from senses.engine.state import Trace
from senses.engine.temperament import AFFECT, NEEDS
from senses.history import replay
from senses.models import Mind
from senses.pages.charts import Axis, Lane, Line
from senses.wording.causes import name_of
from senses.wording.vocabulary import say

#: Its title, its length, and the time between two points.
SPANS = {
    "day": (gettext_lazy("Day"), timedelta(days=1), timedelta(minutes=5)),
    "week": (gettext_lazy("Week"), timedelta(days=7), timedelta(hours=1)),
    "month": (gettext_lazy("Month"), timedelta(days=30), timedelta(hours=2)),
}
STRONG = 0.2
MOST_MARKS = 100


@dataclass(frozen=True)
class Mark:
    x: str
    at: datetime
    text: str
    pleasant: bool


@dataclass(frozen=True)
class Timeline:
    axis: Axis
    lanes: list[Lane]
    ticks: list[tuple[str, str]]
    marks: list[Mark]


def window(span: str, picked: datetime | None) -> Axis:
    """Up to now, or to as many whole spans before now as it takes to hold the picked moment."""
    length = SPANS[span][1]
    now = timezone.now()
    end = now - length * ((now - picked) // length) if picked and picked < now else now
    return Axis(end - length, end)


def timeline(mind: Mind, span: str, axis: Axis) -> Timeline:
    step = SPANS[span][2].total_seconds()
    grid = range(int(axis.start.timestamp() // step) + 1, int(axis.end.timestamp() // step) + 1)
    times = [datetime.fromtimestamp(number * step, UTC) for number in grid]
    states = [
        *(replay.states_at if span == "day" else replay.states_on_the_hour)(mind, times),
        replay.state_at(mind, axis.end),
    ]
    zone = mind.zone
    began = states[-1].began
    moments = [Moment(state, zone) for state in states if state.at >= began]
    lanes = [
        Lane(
            _("Mood"), [Line(say("value", name), axis.path(moments, name, signed=True)) for name in AFFECT], signed=True
        ),
        Lane(_("Needs"), [Line(say("value", name), axis.path(moments, name)) for name in NEEDS]),
        Lane(_("Activity"), [Line("", axis.path(moments, "activity", filled=True))], filled=True),
    ]
    strongest: dict[int, Trace] = {}
    for trace in sorted({trace for state in states for trace in state.traces}, key=lambda trace: trace.shock):
        if trace.shock >= STRONG and axis.share(trace.at) >= 0:
            strongest[int(axis.share(trace.at) * MOST_MARKS)] = trace
    pulls = states[-1].temperament.pulls
    marks = [
        Mark(
            axis.percent(trace.at),
            datetime.fromtimestamp(trace.at, zone),
            name_of(trace.cause),
            (getattr(pulls, trace.cause).valence or 0) > 0,
        )
        for trace in sorted(strongest.values())
    ]
    return Timeline(axis, lanes, axis.ticks(zone), marks)
