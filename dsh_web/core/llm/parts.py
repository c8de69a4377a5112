"""What goes to a model, and the typed events that come back."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from dsh_web.core.errors import Problem, Unavailable
from dsh_web.core.llm.profiles import PROFILES, Profile

#: Length caps for a short answer. Where thinking cannot be switched off, it counts against the cap.
BRIEF = 256
BRIEF_WITH_THINKING = 2048
#: In a prompt's message, the fields that go to the endpoint just as it sent them.
OPAQUE = "opaque"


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

    def auth_headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def without_key(self, text: str) -> str:
        return text.replace(self.key, "…") if self.key else text

    @property
    def brief(self) -> int:
        return BRIEF if self.profile.thinking_off and not self.profile.may_think_anyway else BRIEF_WITH_THINKING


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
class WasReasoning:
    """The text so far was reasoning: a closing `</think>` has come, whose opening was in the prompt."""


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    #: Fields that only its endpoint understands, and wants back on this call.
    opaque: dict[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Finish:
    """The last event of a reply. `cut_off` means that it met the length cap."""

    cut_off: bool = False
    #: Fields that only the endpoint understands, and wants back on this message.
    opaque: dict[str, Any] = field(default_factory=dict, compare=False)
    #: The reasoning came as `reasoning_content`, which some endpoints want back after a tool call.
    returns_reasoning: bool = field(default=False, compare=False)
    #: The model takes no tools, so it was asked without them.
    without_tools: bool = field(default=False, compare=False)


Event = Text | Reasoning | WasReasoning | ToolCall | Usage | Finish


@dataclass
class Reply:
    """The events so far, added up."""

    text: str = ""
    reasoning: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    cut_off: bool = False
    finish: Finish = field(default_factory=Finish)

    def add(self, event: Event) -> None:
        match event:
            case Text():
                self.text += event.text
            case Reasoning():
                self.reasoning += event.text
            case WasReasoning():
                self.reasoning += self.text
                self.text = ""
            case ToolCall():
                self.calls.append(event)
            case Usage():
                self.usage = event
            case Finish():
                self.cut_off = event.cut_off
                self.finish = event

    def as_message(self) -> dict[str, Any]:
        """To send back to the endpoint that it came from."""
        calls = [call_message(call.id, call.name, call.arguments) | call.opaque for call in self.calls]
        message = {"role": "assistant", "content": self.text, "reasoning_content": self.reasoning, "tool_calls": calls}
        returned = {"reasoning_content": self.reasoning} if self.finish.returns_reasoning else {}
        return message | {OPAQUE: self.finish.opaque | returned}


def call_message(call_id: str, name: str, arguments: str) -> dict[str, Any]:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


class Cause(StrEnum):
    #: Trying again may help.
    TRANSIENT = "transient"
    #: The key or the balance: nothing will work until the user acts.
    ACCOUNT = "account"
    #: This request, or its answer, is at fault.
    REQUEST = "request"


class ModelError(Problem):
    status = 502
    code = "model_failed"

    def __init__(self, message: str, cause: Cause = Cause.REQUEST, *, http_status: int = 0, wait: float = 0) -> None:
        super().__init__(message)
        self.cause = cause
        self.http_status = http_status
        self.wait = wait
        #: Nothing of a reply had come, so the call cost nothing.
        self.refused = False


class NoModel(Unavailable):
    code = "no_model"


class Interrupted(Unavailable):
    """The caller gave up on the reply, or the app is stopping."""
