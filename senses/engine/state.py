"""What a mind carries from one stimulus to the next, and how time and stimuli move it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from senses.engine.rules import clamp
from senses.engine.stimuli import BLAME, CALLS, GREEN, RED, SPEECH, TURN_ENDS, UNKNOWN, Call
from senses.engine.stimuli import Kind as Kind
from senses.engine.stimuli import Stimulus as Stimulus
from senses.engine.temperament import AFFECT, NEEDS, VALUES, Pull, Temperament

HALF_HOUR = 1800
DAY = 86_400
LARGEST_SHARE = 0.9
#: The id of the loop that a red check opens is this and the check's label.
CHECK_LOOP = "check:"


class Trace(NamedTuple):
    at: float
    shock: float
    tau: float
    #: The name of the pull that left it.
    cause: str

    def strength(self, at: float) -> float:
        return self.shock * math.exp(-(at - self.at) / 60 / self.tau)


class Runs(NamedTuple):
    """What has gone wrong in a row, in one session."""

    at: float = 0.0
    failures: int = 0
    setbacks: int = 0
    #: By the label of each check that was last red there.
    reds: Mapping[str, int] = {}


@dataclass
class State:
    temperament: Temperament
    began: float
    at: float
    values: dict[str, float]
    level: float = 0.0
    level_until: float = 0.0
    #: The run of failures among the calls that name no session. Unlike those in `runs`, it never lapses.
    failures: int = 0
    last_message: float | None = None
    last_change: float | None = None
    traces: list[Trace] = field(default_factory=list)
    #: When each open loop was first opened, by its id.
    loops: dict[str, float] = field(default_factory=dict)
    resolved: int = 0
    #: By session.
    runs: dict[str, Runs] = field(default_factory=dict)
    #: When each check that is red last ran, by its label.
    red_checks: dict[str, float] = field(default_factory=dict)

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
        fields = dict(data)
        fields["traces"] = [Trace(*trace) for trace in data["traces"]]
        fields["runs"] = {session: Runs(*runs) for session, runs in data.get("runs", {}).items()}
        return cls(temperament, **fields)

    def copy(self) -> Self:
        return replace(
            self,
            values=dict(self.values),
            traces=list(self.traces),
            loops=dict(self.loops),
            runs=dict(self.runs),
            red_checks=dict(self.red_checks),
        )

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
        for label, last_run in list(self.red_checks.items()):
            if at - last_run >= DAY:
                self._forget_check(label)

    def apply(self, stimulus: Stimulus) -> str:
        """Returns the name under which its effect is explained."""
        self.advance(stimulus.at)
        if stimulus.kind in SPEECH:
            return self._hear(stimulus)
        if stimulus.kind in CALLS:
            return self._see(stimulus)
        if stimulus.kind in TURN_ENDS:
            return self._end_turn(stimulus)
        match stimulus.kind:
            case Kind.ACTIVITY:
                self.level = stimulus.level
                self.level_until = stimulus.at + HALF_HOUR
                if stimulus.since is not None:
                    self.last_change = max(stimulus.since, self.last_change or stimulus.since)
            case Kind.LOOP_OPENED:
                self.loops[stimulus.detail] = stimulus.at
            case Kind.LOOP_REOPENED:
                self.loops[stimulus.detail] = stimulus.since or stimulus.at
                self.resolved -= 1
            case Kind.LOOP_RESOLVED if stimulus.detail.startswith(CHECK_LOOP):
                label = stimulus.detail.removeprefix(CHECK_LOOP)
                self._resolve_check(label)
                self._forget_check(label)
            case Kind.LOOP_RESOLVED:
                self._resolve_loop(stimulus.detail, stimulus.strength)
            case Kind.TEMPERAMENT:
                self.temperament = stimulus.temperament or self.temperament
                if not self.temperament.loops.automatic:
                    self.loops = {key: since for key, since in self.loops.items() if not key.startswith(CHECK_LOOP)}
        return stimulus.kind

    def _hear(self, stimulus: Stimulus) -> str:
        gains = self.temperament.gains
        if stimulus.kind == Kind.MESSAGE:
            self.last_message = stimulus.at
            self._pull("message")
            self._gain("connection", gains.message_connection)
            self._gain("stimulation", gains.message_stimulation)
        verdict = stimulus.verdict
        runs = self._runs_of(stimulus.session)
        if verdict in BLAME:
            runs = runs._replace(setbacks=runs.setbacks + 1)
        elif verdict != Kind.TROUBLE:
            runs = runs._replace(setbacks=0)
        self._keep_runs(stimulus.session, runs)
        if not verdict:
            return Kind.MESSAGE
        weight = (1 + stimulus.strength) / 2
        if verdict == Kind.SETBACK:
            weight *= min(runs.setbacks, self.temperament.failures.heaviest_setback)
        self._pull(verdict, weight)
        if verdict == Kind.CONFIRMED:
            self._gain("resolution", gains.confirmed_resolution * weight * self.temperament.sensitivity)
        return verdict

    def _see(self, stimulus: Stimulus) -> str:
        call = stimulus.call
        if call and call.checks and (cause := self._see_checks(stimulus, call)):
            return cause
        failures = self.temperament.failures
        runs = self._runs_of(stimulus.session)
        run = runs.failures if stimulus.session else self.failures
        if stimulus.kind == Kind.TOOL_FAILED:
            run += 1
            self._pull("tool_failed", min(run, failures.heaviest))
        elif run >= failures.relief_after:
            self._pull("relief", min(run, failures.heaviest))
            run = 0
        else:
            self._pull("tool_ok")
            run = 0
        if stimulus.session:
            self._keep_runs(stimulus.session, runs._replace(failures=run))
        else:
            self.failures = run
        return stimulus.kind

    def _see_checks(self, stimulus: Stimulus, call: Call) -> str:
        """Returns nothing where the call is left to count as any other does."""
        heaviest = self.temperament.failures.heaviest
        runs = self._runs_of(stimulus.session)
        reds = dict(runs.reds)
        cause = ""
        for label in call.labels(UNKNOWN):
            if label in self.red_checks:
                self.red_checks[label] = stimulus.at
        for label in call.labels(GREEN):
            if label in reds or label in self.red_checks:
                cause = "green_check"
                self._pull(cause, min(reds.pop(label, 1), heaviest))
                self._resolve_check(label)
        for label in call.labels(RED):
            cause = "red_check"
            reds[label] = reds.get(label, 0) + 1
            self.red_checks[label] = stimulus.at
            self._pull(cause, min(reds[label], heaviest))
        self._keep_runs(stimulus.session, runs._replace(reds=reds))
        if not cause and stimulus.kind == Kind.TOOL_OK and not call.labels(GREEN):
            return stimulus.kind  # a pipe hid the result, so this is no success either
        return cause

    def _end_turn(self, stimulus: Stimulus) -> str:
        left_red = [label for label in self._runs_of(stimulus.session).reds if label in self.red_checks]
        if self.temperament.loops.automatic and not stimulus.agent:
            for label in left_red:
                self.loops.setdefault(CHECK_LOOP + label, stimulus.at)
        if stimulus.kind != Kind.TURN_DONE:
            self._pull(stimulus.kind)
        elif not left_red:
            self._pull("turn_done")
            self._gain("resolution", self.temperament.gains.turn_resolution * self.temperament.sensitivity)
        elif any(self.red_checks[label] >= (self.last_message or 0) for label in left_red):
            # Only where this turn ran it. A check that was red all along must not sour every later turn.
            self._pull("turn_red")
            return "turn_red"
        return stimulus.kind

    def _runs_of(self, session: str) -> Runs:
        runs = self.runs.get(session)
        return runs if runs and self.at - runs.at < DAY else Runs()

    def _keep_runs(self, session: str, runs: Runs) -> None:
        if not (runs.failures or runs.setbacks or runs.reds):
            self.runs.pop(session, None)
            return
        if session not in self.runs:
            self.runs = {other: kept for other, kept in self.runs.items() if self.at - kept.at < DAY}
        self.runs[session] = runs._replace(at=self.at)

    def _resolve_loop(self, key: str, strength: float = 1.0) -> None:
        weight = strength * self.loop_weight(self.loops.pop(key, self.at))
        self.resolved += 1
        self._pull("loop_resolved", weight)
        self._gain("resolution", self.temperament.gains.loop_resolution * weight * self.temperament.sensitivity)

    def _resolve_check(self, label: str) -> None:
        self.red_checks.pop(label, None)
        if CHECK_LOOP + label in self.loops:
            self._resolve_loop(CHECK_LOOP + label)

    def _forget_check(self, label: str) -> None:
        """With no relief: nobody has seen it pass."""
        self.red_checks.pop(label, None)
        self.loops.pop(CHECK_LOOP + label, None)
        for session, runs in self.runs.items():
            reds = {other: count for other, count in runs.reds.items() if other != label}
            self.runs[session] = runs._replace(reds=reds)

    def _relax(self, until: float) -> None:
        seconds = until - self.at
        activity = self.activity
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
