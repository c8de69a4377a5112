"""What one session of work has come to."""

from dataclasses import dataclass, field

from senses.engine.stimuli import CALLS, TURN_ENDS, UNKNOWN, Kind, Stimulus
from senses.engine.stuck import Detector


@dataclass
class Work:
    """Give it the session's stimuli, in order."""

    messages: int = 0
    tool_calls: int = 0
    failures: int = 0
    turns: int = 0
    #: What each check last showed, by its label.
    checks: dict[str, str] = field(default_factory=dict)
    stuck: Detector = field(default_factory=Detector)

    def apply(self, stimulus: Stimulus) -> None:
        if stimulus.kind == Kind.MESSAGE:
            self.messages += 1
        elif stimulus.kind in CALLS:
            self.tool_calls += 1
            self.failures += stimulus.kind == Kind.TOOL_FAILED
        elif stimulus.kind in TURN_ENDS and not stimulus.agent:
            self.turns += 1
        if stimulus.call:
            self.checks |= {label: shown for label, shown in stimulus.call.checks.items() if shown != UNKNOWN}
        self.stuck.apply(stimulus)
