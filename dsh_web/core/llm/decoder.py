"""From the bytes of a chat completion to typed events."""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _
from pydantic import BaseModel

from dsh_web.core.llm import failures
from dsh_web.core.llm.parts import Cause, Event, Finish, ModelError, Reasoning, Text, ToolCall, Usage
from dsh_web.core.text import compact_json, parse_json

LONGEST_REPLY = 32 * 2**20


class _Function(BaseModel):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _CallFragment(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Delta(BaseModel):
    content: str | None = None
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


class _Chunk(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: Any = None


@dataclass
class _Call:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""


class ThinkTags:
    """Parts a leading `<think>…</think>` from the text, wherever the chunks happen to break."""

    OPEN, CLOSE = "<think>", "</think>"

    def __init__(self) -> None:
        self.held = ""
        self.stage = "start"

    def feed(self, text: str, *, last: bool = False) -> Iterator[Event]:
        self.held += text
        if self.stage == "start":
            opening = self.held.lstrip()
            if opening.startswith(self.OPEN):
                self.stage, self.held = "thinking", opening.removeprefix(self.OPEN)
            elif last or not self.OPEN.startswith(opening):
                self.stage = "text"
        if self.stage == "thinking":
            thought, closed, self.held = self.held.partition(self.CLOSE)
            if closed:
                self.stage = "after"
            elif not last:
                cut = max(0, len(thought) - len(self.CLOSE))
                thought, self.held = thought[:cut], thought[cut:]
            if thought:
                yield Reasoning(thought)
        if self.stage == "after":
            self.held = self.held.lstrip()
            self.stage = "text" if self.held else "after"
        if self.stage == "text" and self.held:
            text, self.held = self.held, ""
            yield Text(text)


class Decoder:
    """Reads server-sent events, or the one JSON body of an endpoint that does not stream."""

    def __init__(self, *, streamed: bool = True) -> None:
        self.streamed = streamed
        self.buffer = bytearray()
        self.size = 0
        self.tags = ThinkTags()
        self.calls: list[_Call] = []
        self.usage = Usage()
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
        if self.streamed and not (self.done or self.reason):
            raise ModelError(_("The reply broke off before its end."), Cause.TRANSIENT)
        yield from self.tags.feed("", last=True)
        cut_off = self.reason == "length"
        # Half-written arguments must be neither run nor kept.
        for call in [] if cut_off else self.calls:
            yield ToolCall(call.id or f"call_{uuid.uuid4().hex[:12]}", call.name, call.arguments or "{}")
        yield self.usage
        yield Finish(cut_off)

    def _line(self, line: bytes) -> Iterator[Event]:
        name, _colon, value = line.strip().partition(b":")
        if name == b"data" and value.strip() == b"[DONE]":
            self.done = True
        elif name == b"data" and value.strip() and not self.done:
            yield from self._chunk(value)

    def _chunk(self, data: bytes) -> Iterator[Event]:
        try:
            chunk = _Chunk.model_validate(parse_json(data))
        except ValueError:
            raise ModelError(_("The endpoint's answer is not a chat completion. Check its URL.")) from None
        if chunk.error:
            raise failures.from_error(chunk.error)
        if usage := chunk.usage:
            self.usage = Usage(*(min(max(n or 0, 0), 10**9) for n in (usage.prompt_tokens, usage.completion_tokens)))
        for choice in (chunk.choices or [])[:1]:
            delta = choice.delta or choice.message or _Delta()
            if thought := delta.reasoning_content or delta.reasoning:
                yield Reasoning(thought)
            yield from self.tags.feed(delta.content or "")
            for fragment in delta.tool_calls or []:
                self._join(fragment)
            self.reason = choice.finish_reason or self.reason
            if self.reason == "content_filter":
                raise ModelError(_("The endpoint's content filter stopped the reply."))
            if self.reason in ("error", "aborted", "insufficient_system_resource"):
                raise failures.from_error(choice.error or self.reason)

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
        call.name = call.name or function.name or ""
        arguments = function.arguments
        call.arguments += compact_json(arguments) if isinstance(arguments, dict) else arguments or ""
