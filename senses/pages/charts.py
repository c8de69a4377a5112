"""Lines for the inline SVG charts. A plot is 1000 wide and 100 high, and the page stretches it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from django.utils.dateformat import format as format_date

from senses.engine.moment import Moment
from senses.engine.temperament import NEEDS


@dataclass(frozen=True)
class Line:
    label: str
    path: str


@dataclass(frozen=True)
class Lane:
    title: str
    lines: list[Line]
    #: It runs from −1 to 1, and so has a zero line.
    signed: bool = False
    filled: bool = False


@dataclass(frozen=True)
class Axis:
    start: datetime
    end: datetime

    def share(self, at: float) -> float:
        return (at - self.start.timestamp()) / (self.end - self.start).total_seconds()

    def percent(self, at: float) -> str:
        return f"{100 * self.share(at):.2f}%"

    def ticks(self, zone: tzinfo) -> list[tuple[str, str]]:
        """Where, and what the local clock or calendar says there."""
        hours = (self.end - self.start) / timedelta(hours=1)
        step = next(step for step in (1, 2, 4, 12, 24, 120) if hours / step <= 7)
        midnight = self.start.astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
        times = (midnight + timedelta(hours=hour) for hour in range(0, int(hours) + 25, step))
        return [
            (self.percent(at.timestamp()), format_date(at, "H:i" if at.hour else "m-d"))
            for at in times
            if 0.04 < self.share(at.timestamp()) < 0.96
        ]

    def path(self, moments: Sequence[Moment], name: str, *, signed: bool = False, filled: bool = False) -> str:
        points = [
            (1000 * self.share(moment.state.at), 50 - 48 * value if signed else 98 - 96 * value)
            for moment in moments
            for value in [value_of(moment, name)]
        ]
        if filled and points:
            points = [(points[0][0], 98), *points, (points[-1][0], 98)]
        return "".join(f"{'L' if number else 'M'}{x:.1f} {y:.1f}" for number, (x, y) in enumerate(points))


def value_of(moment: Moment, name: str) -> float:
    if name == "activity":
        return moment.state.activity
    return moment.saturations[name] if name in NEEDS else moment.state.values[name]
