"""What can happen to a mind."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from senses.engine.temperament import Temperament


class Kind(StrEnum):
    MESSAGE = "message"
    PRAISE = "praise"
    REBUKE = "rebuke"
    CONFIRMED = "confirmed"
    SETBACK = "setback"
    TROUBLE = "trouble"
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


#: What a person can say of the work, in a message or as an event of its own.
VERDICTS = (Kind.REBUKE, Kind.SETBACK, Kind.TROUBLE, Kind.CONFIRMED, Kind.PRAISE)
BLAME = (Kind.REBUKE, Kind.SETBACK)
SPEECH = frozenset({Kind.MESSAGE, *VERDICTS})
CALLS = frozenset({Kind.TOOL_OK, Kind.TOOL_FAILED})
TURN_ENDS = frozenset({Kind.TURN_DONE, Kind.TURN_STOPPED, Kind.TURN_FAILED})

#: What one run of a check showed.
RED = "red"
GREEN = "green"
UNKNOWN = "unknown"


class Call(NamedTuple):
    """What is kept of a tool call: digests and short labels, never its arguments or its output."""

    tool: str = "other"
    #: The base name of its file, and a digest of the whole path.
    name: str = ""
    path: str = ""
    #: Digests of the arguments, and of the output without its times and addresses.
    arguments: str = ""
    output: str = ""
    #: What each check in it showed, by label.
    checks: Mapping[str, str] = {}
    #: A digest of the way in which a check failed.
    failure: str = ""
    #: It sleeps, waits, or looks at a background job.
    waits: bool = False
    #: It is a shell command that changes files.
    writes: bool = False
    #: It met a rate limit or a network outage.
    outage: bool = False

    def labels(self, state: str) -> list[str]:
        return sorted(label for label, shown in self.checks.items() if shown == state)


class Stimulus(NamedTuple):
    at: float
    kind: str
    #: The verdict that was heard in a message, or a loop's id.
    detail: str = ""
    level: float = 0.0
    #: When a sample's newest file changed, or when a loop was first opened.
    since: float | None = None
    temperament: Temperament | None = None
    id: int = 0
    session: str = ""
    #: The subagent that did it, if one did.
    agent: str = ""
    #: How clear a verdict was, from 0 to 1.
    strength: float = 1.0
    #: The names of the cues behind it, heaviest first.
    cues: tuple[str, ...] = ()
    call: Call | None = None

    @property
    def verdict(self) -> str:
        """Empty for a plain message, and for what is not speech."""
        if self.kind == Kind.MESSAGE:
            return self.detail
        return self.kind if self.kind in VERDICTS else ""
