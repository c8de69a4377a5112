"""The last 24 hours, in half-hour slots of UTC."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass

from senses.engine.state import DAY, HALF_HOUR, Kind, State, Stimulus

SLOTS = DAY // HALF_HOUR


def slot_of(at: float) -> int:
    return int(at // HALF_HOUR) * HALF_HOUR


@dataclass(frozen=True)
class LastDay:
    #: The highest level that held in each slot, oldest first. The last slot is the present one.
    series: list[float]
    samples: int
    span_minutes: float
    slots_lived: int
    active_slots: int
    messages: int


class History:
    """Samples and messages, in the log's order, ready to be asked about any day among them."""

    def __init__(self, stimuli: Iterable[Stimulus]) -> None:
        self.times: list[float] = []
        self.levels: list[float] = []
        self.messages: list[float] = []
        for stimulus in stimuli:
            if stimulus.kind == Kind.ACTIVITY:
                self.times.append(stimulus.at)
                self.levels.append(stimulus.level)
            elif stimulus.kind == Kind.MESSAGE:
                self.messages.append(stimulus.at)

    def last_day(self, state: State) -> LastDay:
        at = state.at
        first = bisect_right(self.times, at - DAY)
        end = bisect_right(self.times, at)
        starts = [slot_of(at) - back * HALF_HOUR for back in reversed(range(SLOTS))]
        series = [self._peak(start, end) for start in starts]
        return LastDay(
            series=series,
            samples=end - first,
            span_minutes=(self.times[end - 1] - self.times[first]) / 60 if end > first else 0.0,
            slots_lived=sum(start + HALF_HOUR > state.began for start in starts),
            active_slots=sum(level > 0 and level >= state.temperament.pulse.refill_from for level in series),
            messages=bisect_right(self.messages, at) - bisect_right(self.messages, at - DAY),
        )

    def _peak(self, start: int, end: int) -> float:
        first = bisect_right(self.times, start, hi=end)
        if first and self.times[first - 1] + HALF_HOUR > start:
            first -= 1
        return max(self.levels[first : bisect_left(self.times, start + HALF_HOUR, hi=end)], default=0.0)
