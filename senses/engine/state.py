"""What a mind carries from one stimulus to the next, and how time and stimuli move it."""

import math
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple, Self

from senses.engine.rules import clamp
from senses.engine.temperament import AFFECT, NEEDS, VALUES, Pull, Temperament

HALF_HOUR = 1800
DAY = 86_400
LARGEST_SHARE = 0.9


class Kind(StrEnum):
    MESSAGE = "message"
    PRAISE = "praise"
    REBUKE = "rebuke"
    TOOL_OK = "tool_ok"
    TOOL_FAILED = "tool_failed"
    TURN_DONE = "turn_done"
    TURN_STOPPED = "turn_stopped"
    TURN_FAILED = "turn_failed"
    ACTIVITY = "activity"
    LOOP_OPENED = "loop_opened"
    LOOP_RESOLVED = "loop_resolved"
    LOOP_REOPENED = "loop_reopened"
    TEMPERAMENT = "temperament"


class Stimulus(NamedTuple):
    at: float
    kind: str
    #: A message's cue (praise or rebuke), or a loop's id.
    detail: str = ""
    level: float = 0.0
    #: When a sample's newest file changed, or when a loop was first opened.
    since: float | None = None
    temperament: Temperament | None = None
    id: int = 0


class Trace(NamedTuple):
    at: float
    shock: float
    tau: float
    #: The name of the pull that left it.
    cause: str

    def strength(self, at: float) -> float:
        return self.shock * math.exp(-(at - self.at) / 60 / self.tau)


@dataclass
class State:
    temperament: Temperament
    began: float
    at: float
    values: dict[str, float]
    level: float = 0.0
    level_until: float = 0.0
    failures: int = 0
    last_message: float | None = None
    last_change: float | None = None
    traces: list[Trace] = field(default_factory=list)
    #: When each open loop was first opened, by its id.
    loops: dict[str, float] = field(default_factory=dict)
    resolved: int = 0

    @classmethod
    def begin(cls, temperament: Temperament, at: float) -> Self:
        return cls(temperament, at, at, {name: dynamics.start for name, dynamics in temperament.values})

    def dump(self) -> dict[str, Any]:
        """Everything but the temperament, as JSON."""
        data = vars(self.copy())
        del data["temperament"]
        return data

    @classmethod
    def load(cls, temperament: Temperament, data: dict[str, Any]) -> Self:
        fields: dict[str, Any] = data | {"traces": [Trace(*trace) for trace in data["traces"]]}
        return cls(temperament, **fields)

    def copy(self) -> Self:
        return replace(self, values=dict(self.values), traces=list(self.traces), loops=dict(self.loops))

    def later(self, at: float) -> Self:
        """A copy at that time, if nothing more happens."""
        state = self.copy()
        state.advance(at)
        return state

    @property
    def activity(self) -> float:
        return self.level if self.at < self.level_until else 0.0

    def rest(self, name: str, activity: float = 0.0) -> float:
        """Where a value would settle, unclamped, if the room stayed this busy."""
        dynamics = getattr(self.temperament.values, name)
        if name in NEEDS and activity < self.temperament.pulse.refill_from:
            return float(dynamics.base)
        return float(dynamics.base + dynamics.rate * (activity - dynamics.pivot) * dynamics.tau)

    def fading(self, name: str, seconds: float) -> float:
        """The share of a value's distance from rest that is left after so long."""
        return math.exp(-seconds / 60 / getattr(self.temperament.values, name).tau)

    def relaxed(self, name: str, seconds: float, activity: float) -> float:
        rest = self.rest(name, activity)
        return clamp(rest + (self.values[name] - rest) * self.fading(name, seconds), -1.0 if name == "valence" else 0.0)

    def loop_weight(self, since: float) -> float:
        loops = self.temperament.loops
        return clamp(loops.first_weight + loops.daily_weight * max(0.0, self.at - since) / DAY)

    def advance(self, at: float) -> None:
        if self.at < self.level_until < at:
            self._relax(self.level_until)
        if self.at < at:
            self._relax(at)

    def apply(self, stimulus: Stimulus) -> None:
        self.advance(stimulus.at)
        temperament = self.temperament
        gains, failures = temperament.gains, temperament.failures
        match stimulus.kind:
            case Kind.MESSAGE:
                self.last_message = stimulus.at
                self._pull("message")
                self._gain("connection", gains.message_connection)
                self._gain("stimulation", gains.message_stimulation)
                if stimulus.detail:
                    self._pull(stimulus.detail)
            case Kind.PRAISE | Kind.REBUKE | Kind.TURN_STOPPED | Kind.TURN_FAILED:
                self._pull(stimulus.kind)
            case Kind.TOOL_OK:
                if self.failures >= failures.relief_after:
                    self._pull("relief", min(self.failures, failures.heaviest))
                else:
                    self._pull("tool_ok")
                self.failures = 0
            case Kind.TOOL_FAILED:
                self.failures += 1
                self._pull("tool_failed", min(self.failures, failures.heaviest))
            case Kind.TURN_DONE:
                self._pull("turn_done")
                self._gain("resolution", gains.turn_resolution * temperament.sensitivity)
            case Kind.ACTIVITY:
                self.level, self.level_until = stimulus.level, stimulus.at + HALF_HOUR
                if stimulus.since is not None:
                    self.last_change = max(stimulus.since, self.last_change or stimulus.since)
            case Kind.LOOP_OPENED:
                self.loops[stimulus.detail] = stimulus.at
            case Kind.LOOP_REOPENED:
                self.loops[stimulus.detail] = stimulus.since or stimulus.at
                self.resolved -= 1
            case Kind.LOOP_RESOLVED:
                weight = self.loop_weight(self.loops.pop(stimulus.detail, stimulus.at))
                self.resolved += 1
                self._pull("loop_resolved", weight)
                self._gain("resolution", gains.loop_resolution * weight * temperament.sensitivity)
            case Kind.TEMPERAMENT:
                self.temperament = stimulus.temperament or temperament

    def _relax(self, until: float) -> None:
        seconds, activity = until - self.at, self.activity
        for name in VALUES:
            self.values[name] = self.relaxed(name, seconds, activity)
        self.at = until

    def _gain(self, need: str, amount: float) -> None:
        self.values[need] = clamp(self.values[need] + amount)

    def _pull(self, cause: str, weight: float = 1.0) -> None:
        pull: Pull = getattr(self.temperament.pulls, cause)
        sensitivity = 1.0 if cause == "message" else self.temperament.sensitivity
        share = min(LARGEST_SHARE, pull.share * sensitivity * weight)
        steps = []
        for name in AFFECT:
            if (point := getattr(pull, name)) is not None:
                steps.append(share * (point - self.values[name]))
                self.values[name] += steps[-1]
        self._leave_trace(cause, math.hypot(*steps))

    def _leave_trace(self, cause: str, distance: float) -> None:
        residue = self.temperament.residue
        shock = min(1.0, distance / residue.full_shock)
        if shock >= residue.heavy_from:
            tau = residue.heavy_tau
        elif shock >= residue.medium_from:
            tau = residue.medium_tau
        elif shock >= residue.light_from:
            tau = residue.light_tau
        else:
            return
        self.traces.append(Trace(self.at, shock, tau, str(cause)))
        self.traces.sort(key=lambda trace: trace.strength(self.at), reverse=True)
        del self.traces[residue.kept :]
