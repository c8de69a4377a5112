"""What goes to a model, and the typed events that come back."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from dsh_web.core.errors import Problem, Unavailable
from dsh_web.core.llm.profiles import PROFILES, Profile

#: Length caps for a short answer. Where thinking cannot be switched off, it counts against the cap.
BRIEF, BRIEF_WITH_THINKING = 256, 2048


@dataclass(frozen=True)
class Target:
    """A model at an endpoint."""

    url: str
    model: str
    profile_name: str = "generic"
    key: str = field(default="", repr=False)
    context_tokens: int | None = None

    @property
    def profile(self) -> Profile:
        return PROFILES[self.profile_name]

    def without_key(self, text: str) -> str:
        return text.replace(self.key, "…") if self.key else text

    @property
    def brief(self) -> int:
        return BRIEF if self.profile.thinking_off else BRIEF_WITH_THINKING


@dataclass(frozen=True)
class Prompt:
    messages: list[dict[str, Any]]
    tools: list[dict[str, Any]] = field(default_factory=list)
    thinking: bool = True
    max_tokens: int | None = None


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Reasoning:
    text: str


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Finish:
    """The last event of a reply. `cut_off` means that it met the length cap."""

    cut_off: bool = False


Event = Text | Reasoning | ToolCall | Usage | Finish


@dataclass
class Reply:
    """The events so far, added up."""

    text: str = ""
    reasoning: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    cut_off: bool = False

    def add(self, event: Event) -> None:
        match event:
            case Text():
                self.text += event.text
            case Reasoning():
                self.reasoning += event.text
            case ToolCall():
                self.calls.append(event)
            case Usage():
                self.usage = event
            case Finish():
                self.cut_off = event.cut_off


class Cause(StrEnum):
    #: Trying again may help.
    TRANSIENT = "transient"
    #: The key or the balance: nothing will work until the user acts.
    ACCOUNT = "account"
    #: This request, or its answer, is at fault.
    REQUEST = "request"


class ModelError(Problem):
    status, code = 502, "model_failed"

    def __init__(self, message: str, cause: Cause = Cause.REQUEST, *, http_status: int = 0, wait: float = 0) -> None:
        super().__init__(message)
        self.cause, self.http_status, self.wait = cause, http_status, wait


class NoModel(Unavailable):
    code = "no_model"


class Interrupted(Unavailable):
    """The caller gave up on the reply, or the app is stopping."""
