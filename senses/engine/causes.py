"""Why a value stands where it does: how far each stimulus moved it, and how much of that has not faded yet."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from senses.engine.state import HALF_HOUR, State
from senses.engine.stimuli import GREEN, RED, Kind, Stimulus

EXPLAINED = ("valence", "connection", "stimulation", "resolution")
FAINTEST = 0.005


@dataclass
class Cause:
    """A run of like stimuli, none more than half an hour after the one before."""

    name: str
    last: float
    ids: list[int] = field(default_factory=list)
    effects: dict[str, float] = field(default_factory=lambda: dict.fromkeys(EXPLAINED, 0.0))
    #: A check's label, or the heaviest cue of the latest message.
    subject: str = ""


def find_causes(state: State, stimuli: Iterable[Stimulus], at: float) -> list[Cause]:
    """Lives through the stimuli from `state`, which is used up, until `at`."""
    causes: list[Cause] = []
    latest: dict[tuple[str, str], Cause] = {}

    def credit(name: str, before: dict[str, float], label: str = "") -> Cause:
        cause = latest.get((name, label))
        if cause is None or state.at - cause.last > HALF_HOUR:
            cause = latest[name, label] = Cause(name, state.at, subject=label)
            causes.append(cause)
        cause.last = state.at
        for value in EXPLAINED:
            cause.effects[value] += (state.values[value] - before[value]) * state.fading(value, at - state.at)
        return cause

    def wait(until: float) -> None:
        if state.activity and state.at < until:
            busy_until = min(until, state.level_until)
            if_quiet = {value: state.relaxed(value, busy_until - state.at, 0.0) for value in EXPLAINED}
            state.advance(busy_until)
            credit(Kind.ACTIVITY, if_quiet)
        state.advance(until)

    for stimulus in stimuli:
        wait(stimulus.at)
        before = dict(state.values)
        name = state.apply(stimulus)
        if state.values != before:
            cause = credit(name, before, _check_behind(name, stimulus))
            cause.ids.append(stimulus.id)
            if stimulus.verdict:
                cause.subject = stimulus.cues[0] if stimulus.cues else ""
    wait(at)
    return causes


def _check_behind(name: str, stimulus: Stimulus) -> str:
    shown = {"red_check": RED, "green_check": GREEN}.get(name)
    return ", ".join(stimulus.call.labels(shown)) if shown and stimulus.call else ""


def heaviest(causes: list[Cause], value: str) -> list[Cause]:
    felt = [cause for cause in causes if math.fabs(cause.effects[value]) >= FAINTEST]
    return sorted(felt, key=lambda cause: -abs(cause.effects[value]))
