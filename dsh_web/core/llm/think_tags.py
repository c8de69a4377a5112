"""Reasoning that comes inside the text of a reply."""

import re
from collections.abc import Iterator

from dsh_web.core.llm.parts import Event, Reasoning, Text, WasReasoning

CLOSED_CODE = re.compile(r"(`++)(?>(?:(?!\1).)*)\1", re.DOTALL)


class ThinkTags:
    """Parts `<think>…</think>` from the text, wherever the chunks happen to break.

    Some chat templates open the tag themselves, so that the reply has only the closing one.
    """

    OPEN = "<think>"
    CLOSE = "</think>"

    def __init__(self) -> None:
        self.held = ""
        self.stage = "start"
        #: Whether a closing tag could still end reasoning that had no opening one, and the text before it.
        self.may_close = True
        self.shown: list[str] = []

    def feed(self, text: str, *, last: bool = False) -> Iterator[Event]:
        self.held += text
        if self.stage == "start":
            self._read_start(last=last)
        if self.stage == "thinking":
            yield from self._read_thinking(last=last)
        if self.stage == "text" and self.may_close:
            yield from self._read_unmarked(last=last)
        if self.stage == "after":
            self.held = self.held.lstrip()
            self.stage = "text" if self.held else "after"
        if self.stage == "text" and not self.may_close:
            yield from self._show(len(self.held))

    def _read_start(self, *, last: bool) -> None:
        opening = self.held.lstrip()
        if opening.startswith(self.OPEN):
            self.stage = "thinking"
            self.may_close = False
            self.held = opening.removeprefix(self.OPEN)
        elif last or not self.OPEN.startswith(opening):
            self.stage = "text"

    def _read_thinking(self, *, last: bool) -> Iterator[Event]:
        thought, closed, self.held = self.held.partition(self.CLOSE)
        if closed:
            self.stage = "after"
        elif not last:
            cut = max(0, len(thought) - len(self.CLOSE))
            self.held = thought[cut:]
            thought = thought[:cut]
        if thought:
            yield Reasoning(thought)

    def _read_unmarked(self, *, last: bool) -> Iterator[Event]:
        if self.CLOSE not in self.held:
            begun = (size for size in range(1, len(self.CLOSE)) if self.held.endswith(self.CLOSE[:size]))
            kept_back = 0 if last else next(begun, 0)
            yield from self._show(len(self.held) - kept_back)
            return
        yield from self._show(self.held.index(self.CLOSE))
        self.may_close = False
        prose = CLOSED_CODE.sub("", "".join(self.shown))
        in_code = "```" in prose or "`" in prose.rpartition("\n")[2]
        if not in_code and self.OPEN not in prose:
            self.held = self.held.removeprefix(self.CLOSE)
            self.stage = "after"
            yield WasReasoning()

    def _show(self, size: int) -> Iterator[Event]:
        if text := self.held[:size]:
            self.held = self.held[size:]
            self.shown.append(text)
            yield Text(text)
