"""From the bytes of a chat completion to typed events."""

import uuid
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _
from pydantic import BaseModel, ConfigDict

from dsh_web.core.llm import failures
from dsh_web.core.llm.parts import Cause, Event, Finish, ModelError, Reasoning, ToolCall, Usage
from dsh_web.core.llm.think_tags import ThinkTags as ThinkTags
from dsh_web.core.text import compact_json, parse_json

LONGEST_REPLY = 32 * 2**20
#: The empty one starts a comment.
EVENT_FIELDS = (b"", b"data", b"event", b"id", b"retry")
#: In the fragments of an opaque field, these say what it is. Any other text comes in pieces.
LABELS = ("type", "id", "index", "format", "name")


class _Function(BaseModel):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _CallFragment(BaseModel):
    model_config = ConfigDict(extra="allow")

    index: int | None = None
    type: str | None = None
    id: str | None = None
    function: _Function | None = None


class _Part(BaseModel):
    text: str | None = None
    thinking: "str | list[_Part] | None" = None

    @property
    def thought(self) -> str:
        if isinstance(self.thinking, list):
            return "".join(part.text or "" for part in self.thinking)
        return self.thinking or ""


class _Delta(BaseModel):
    model_config = ConfigDict(extra="allow")

    role: str | None = None
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_CallFragment] | None = None


class _Choice(BaseModel):
    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None
    error: Any = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Outcome(BaseModel):
    status_code: int | None = None
    status_msg: str | None = None


class _Chunk(BaseModel):
    #: MiniMax refuses here, inside a 200.
    base_resp: _Outcome | None = None
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


@dataclass
class _Call:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    opaque: dict[str, Any] = field(default_factory=dict)


class Decoder:
    """Reads server-sent events, or the one JSON body of an endpoint that does not stream."""

    def __init__(self, *, streamed: bool = True) -> None:
        self.streamed = streamed
        self.buffer = bytearray()
        self.size = 0
        self.tags = ThinkTags()
        self.calls: list[_Call] = []
        self.usage = Usage()
        self.opaque: dict[str, Any] = {}
        self.returns_reasoning = False
        self.any_chunk = False
        self.any_other_line = False
        self.reason = ""
        self.done = False

    def feed(self, data: bytes) -> Iterator[Event]:
        self.size += len(data)
        if self.size > LONGEST_REPLY:
            raise ModelError(_("The model's reply did not end."))
        self.buffer += data
        if self.streamed and b"\n" in data:
            # Split as bytes: text would also split at U+2028, which is legal inside a JSON string.
            *lines, self.buffer = self.buffer.split(b"\n")
            for line in lines:
                yield from self._line(bytes(line))

    def close(self) -> Iterator[Event]:
        rest = bytes(self.buffer)
        try:
            yield from self._line(rest) if self.streamed else self._chunk(rest)
        except ModelError:
            if not self.streamed or rest.rstrip().endswith(b"}"):  # else half a line: reported as a break below
                raise
        if not self.any_chunk and (self.any_other_line or not self.streamed):
            raise failures.not_a_completion()
        if self.streamed and not (self.done or self.reason):
            raise ModelError(_("The reply broke off before its end."), Cause.TRANSIENT)
        yield from self.tags.feed("", last=True)
        cut_off = self.reason == "length"
        # Half-written arguments must be neither run nor kept.
        whole_calls = [] if cut_off else self.calls
        for call in whole_calls:
            yield ToolCall(call.id or f"call_{uuid.uuid4().hex[:12]}", call.name, call.arguments or "{}", call.opaque)
        yield self.usage
        yield Finish(cut_off, self.opaque, self.returns_reasoning)

    def _line(self, line: bytes) -> Iterator[Event]:
        name, _colon, value = line.removeprefix(BOM_UTF8).strip().partition(b":")
        if name == b"data" and value.strip() == b"[DONE]":
            self.done = True
        elif name == b"data" and value.strip() and not self.done:
            yield from self._chunk(value)
        elif name not in EVENT_FIELDS:
            self.any_other_line = True
            if name.startswith(b"<") and not self.any_chunk:  # a web page
                raise failures.not_a_completion()

    def _chunk(self, data: bytes) -> Iterator[Event]:
        try:
            chunk = _Chunk.model_validate(parse_json(data))
        except ValueError:
            raise failures.not_a_completion() from None
        if chunk.error:
            raise failures.from_error(chunk.error)
        if (outcome := chunk.base_resp) and outcome.status_code:
            raise failures.from_error({"code": outcome.status_code, "message": outcome.status_msg})
        if usage := chunk.usage:
            self.usage = Usage(*(min(max(n or 0, 0), 10**9) for n in (usage.prompt_tokens, usage.completion_tokens)))
        for choice in (chunk.choices or [])[:1]:
            self.any_chunk = True
            yield from self._delta(choice.delta or choice.message or _Delta())
            self.reason = choice.finish_reason or self.reason
            if error := failures.from_finish_reason(self.reason, choice.error):
                raise error

    def _delta(self, delta: _Delta) -> Iterator[Event]:
        parts = delta.content if isinstance(delta.content, list) else [_Part(text=delta.content)]
        self.returns_reasoning |= bool(delta.reasoning_content)
        if thought := delta.reasoning_content or delta.reasoning or "".join(part.thought for part in parts):
            self.tags.may_close = False
            yield Reasoning(thought)
        yield from self.tags.feed("".join(part.text or "" for part in parts) or delta.refusal or "")
        for fragment in delta.tool_calls or []:
            self._join(fragment)
        _merge(self.opaque, delta.model_extra or {})

    def _join(self, fragment: _CallFragment) -> None:
        function = fragment.function or _Function()
        if fragment.id:
            call = next((call for call in self.calls if call.id == fragment.id), None)
        else:
            call = next((call for call in reversed(self.calls) if fragment.index in (call.index, None)), None)
            if call and function.name and call.name and call.arguments.rstrip().endswith("}"):
                call = None  # a whole second call, from a server that sends no ids
        if call is None:
            call = _Call(fragment.index, fragment.id or "")
            self.calls.append(call)
        _merge(call.opaque, fragment.model_extra or {})
        call.name = call.name or function.name or ""
        arguments = function.arguments
        call.arguments += compact_json(arguments) if isinstance(arguments, dict) else arguments or ""


def _merge(whole: dict[str, Any], fragment: dict[str, Any]) -> None:
    for key, value in fragment.items():
        known = whole.get(key)
        if value in (None, "", [], {}):
            continue
        if isinstance(known, dict) and isinstance(value, dict):
            _merge(known, value)
        elif isinstance(value, list):
            whole[key] = known if isinstance(known, list) else []
            for item in value:
                _append(whole[key], item)
        elif isinstance(known, str) and isinstance(value, str) and key not in LABELS and known != value:
            whole[key] = known + value
        else:
            whole[key] = value


def _append(items: list[Any], item: Any) -> None:
    last = items[-1] if items else None
    both_blocks = isinstance(last, dict) and isinstance(item, dict) and "index" in item
    if both_blocks and all(items[-1].get(label) == item.get(label) for label in ("index", "type", "id")):
        _merge(items[-1], item)
    else:
        items.append(item)
