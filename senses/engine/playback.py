"""Living through a run of stimuli, and looking at the mind along the way."""

from collections.abc import Iterable, Iterator

from senses.engine.state import State, Stimulus


def play(state: State, stimuli: Iterable[Stimulus], times: Iterable[float]) -> Iterator[State]:
    """The state at each time, after the stimuli of that time. Both come in order, and `state` is used up."""
    pending = iter(stimuli)
    upcoming = next(pending, None)
    for at in times:
        while upcoming is not None and upcoming.at <= at:
            state.apply(upcoming)
            upcoming = next(pending, None)
        yield state.later(at)
