"""Running the engine over made-up events. Nothing is stored."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import tzinfo

from senses.engine.moment import Moment
from senses.engine.playback import play
from senses.engine.recent import History
from senses.engine.state import Kind, State, Stimulus
from senses.engine.temperament import Temperament
from senses.history.snapshot import Snapshot
from senses.models import Mind, Room


@dataclass(frozen=True)
class Simulation:
    temperament: Temperament
    zone: tzinfo
    begins: float
    stimuli: list[Stimulus]
    start: dict[str, float] = field(default_factory=dict)
    idle_minutes: float | None = None

    def sights(self, minutes: list[float]) -> Iterator[Snapshot]:
        state = State.begin(self.temperament, self.begins)
        state.values |= self.start
        stimuli = sorted(self.stimuli, key=lambda stimulus: stimulus.at)
        if self.idle_minutes is not None:
            state.last_change = self.begins - self.idle_minutes * 60
            stimuli = [
                stimulus._replace(since=None)
                if stimulus.kind == Kind.ACTIVITY and stimulus.at == self.begins
                else stimulus
                for stimulus in stimuli
            ]
        history = History(stimuli)
        mind = Mind()
        room = Room()
        for later in play(state, stimuli, [self.begins + minute * 60 for minute in minutes]):
            snapshot = Snapshot(mind, Moment(later, self.zone))
            snapshot.room = room
            snapshot.last_day = history.last_day(later)
            yield snapshot
