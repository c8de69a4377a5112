"""A mind at one time: its state, and all that follows from it."""

import math
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cached_property

from senses.engine.expression import SPEAKING_RULES, Expression, express
from senses.engine.state import State, Trace
from senses.engine.temperament import NEEDS

#: A weaker trace still counts towards `lingering`, but is no longer named.
FAINTEST_TRACE = 0.01
#: From here up, what lingers of one feeling is named beside the mood.
STRONG_RESIDUE = 0.3
FEELINGS = {
    "message": "warmth",
    "praise": "pride",
    "rebuke": "hurt",
    "confirmed": "satisfaction",
    "setback": "frustration",
    "trouble": "unease",
    "red_check": "frustration",
    "green_check": "relief",
    "turn_red": "unease",
    "tool_ok": "satisfaction",
    "relief": "relief",
    "tool_failed": "frustration",
    "turn_done": "satisfaction",
    "turn_stopped": "unease",
    "turn_failed": "frustration",
    "loop_resolved": "relief",
}


@dataclass
class Moment:
    state: State
    zone: tzinfo

    @cached_property
    def clock(self) -> datetime:
        return datetime.fromtimestamp(self.state.at, self.zone)

    @cached_property
    def day_phase(self) -> str:
        begun = [phase for phase, hour in self.state.temperament.day if self.clock.hour >= hour]
        return begun[-1] if begun else "night"

    @property
    def late(self) -> bool:
        return self.day_phase == "night"

    @property
    def last_interaction(self) -> float | None:
        return max((at for at in (self.state.last_message, self.state.last_change) if at is not None), default=None)

    @property
    def idle(self) -> float:
        return self._minutes_since(self.last_interaction)

    @property
    def quiet(self) -> float:
        return self._minutes_since(self.state.last_change)

    @cached_property
    def loop_weights(self) -> dict[str, float]:
        """By id, heaviest first."""
        oldest_first = sorted(self.state.loops.items(), key=lambda loop: (loop[1], loop[0]))
        return {key: self.state.loop_weight(since) for key, since in oldest_first}

    @property
    def burden(self) -> float:
        return min(1.0, sum(self.loop_weights.values()) / self.state.temperament.loops.full_burden)

    @cached_property
    def saturations(self) -> dict[str, float]:
        saturations = {need: self.state.values[need] for need in NEEDS}
        saturations["resolution"] *= 1 - self.state.temperament.loops.drag * self.burden
        return saturations

    @property
    def strongest_need(self) -> str:
        return min(NEEDS, key=self.saturations.__getitem__)

    def need_label(self, need: str) -> str:
        levels = self.state.temperament.levels
        saturation = round(self.saturations[need], 12)
        if saturation >= levels.need_full:
            return "full"
        return "ok" if saturation >= levels.need_ok else "low"

    @cached_property
    def traces(self) -> list[Trace]:
        """Those still felt, strongest first."""
        at = self.state.at
        felt = [trace for trace in self.state.traces if trace.strength(at) >= FAINTEST_TRACE]
        return sorted(felt, key=lambda trace: trace.strength(at), reverse=True)

    @property
    def lingering(self) -> float:
        return 1.0 - math.prod(1 - trace.strength(self.state.at) for trace in self.state.traces)

    @property
    def residue(self) -> str:
        return FEELINGS[self.traces[0].cause] if self.traces else "none"

    @property
    def strong_residue(self) -> str:
        """The dominant residue, if all its traces together are strong. Otherwise empty."""
        alike = [trace for trace in self.traces if FEELINGS[trace.cause] == self.residue]
        together = 1.0 - math.prod(1 - trace.strength(self.state.at) for trace in alike)
        return self.residue if together >= STRONG_RESIDUE else ""

    @property
    def red_checks(self) -> list[str]:
        """Their labels, the one that ran last first."""
        return sorted(self.state.red_checks, key=lambda label: (-self.state.red_checks[label], label))

    def at_rest(self) -> "Moment":
        """Where it would settle, at this hour, if nothing happened and nothing was left open."""
        state = State.begin(self.state.temperament, self.state.at)
        state.values = {name: state.relaxed(name, math.inf, activity=0.0) for name in state.values}
        return Moment(state, self.zone)

    @cached_property
    def expression(self) -> Expression:
        values = self.state.values
        return express(
            self.state.temperament,
            valence=values["valence"],
            arousal=values["arousal"],
            dominance=values["dominance"],
            deficits={need: 1 - saturation for need, saturation in self.saturations.items()},
            late=self.late,
            activity=self.state.activity,
            idle=self.idle,
        )

    @property
    def words(self) -> dict[str, str]:
        return self.expression.words

    @property
    def numbers(self) -> dict[str, float]:
        return self.expression.numbers

    @property
    def should_speak(self) -> bool:
        return self.words["gate"] in SPEAKING_RULES

    def _minutes_since(self, at: float | None) -> float:
        return max(0.0, self.state.at - (self.state.began if at is None else at)) / 60
