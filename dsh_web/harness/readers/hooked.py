"""What Claude Code and Codex share: hooks that tell of things as they happen, and a log that tells of them again."""

from collections.abc import Iterator
from typing import Any, ClassVar

from dsh_web.harness.events import ReadEvent
from dsh_web.harness.readers.base import Reader
from senses.history.intake import digester
from senses.models import Stimulus
from senses.workspace.watching import Directory

#: So much of a prompt is the same in the hook, which cuts a long one short, and in the log.
COMPARED_CHARS = 2000


class HookedReader(Reader):
    #: The hooks whose answer can add to the model's context.
    nudging_hooks: ClassVar[tuple[str, ...]]

    def __init__(self, header: dict[str, Any]) -> None:
        super().__init__(header)
        #: The name of the last hook that it read.
        self.hook = ""
        #: The fingerprint of each message that it has given an id, by that id.
        self._said: dict[str, str] = {}

    @property
    def can_nudge(self) -> bool:
        return self.hook in self.nudging_hooks

    def translate(self, native: Any) -> Iterator[ReadEvent]:
        if "hook_event_name" not in native:
            yield from self.read_line(native)
            return
        self.hook = native["hook_event_name"]
        self.header["transcript_path"] = native.get("transcript_path")
        self.header["session"] = native.get("session_id")
        self.header["agent"] = native.get("agent_id")
        if self.session and native.get("cwd"):
            self.folders[self.key(self.session)] = str(native["cwd"])
        yield from self.read_hook(native)

    def read_hook(self, hook: Any) -> Iterator[ReadEvent]:
        raise NotImplementedError

    def read_line(self, line: Any) -> Iterator[ReadEvent]:
        raise NotImplementedError

    def message(self, native: Any, first_key: tuple[str, ...], text: str, number: int | None = None) -> ReadEvent:
        """A turn's messages share its id, so each after the first also has its `number` there.

        A hook does not know that number. Its message is the first of the turn that has the same text, or a new one.
        """
        fingerprint = digester()(*first_key, text.strip()[:COMPARED_CHARS])
        if number is None:
            number = 1
            while self._said_under(native, _numbered(first_key, number)) not in (None, "", fingerprint):
                number += 1
        event = self.event(native, "message", *_numbered(first_key, number), text=text)
        event.fingerprint = self._said[event.id] = fingerprint
        return event

    def _said_under(self, native: Any, key: tuple[str | int, ...]) -> str | None:
        """None if no message has that id. Those that release 0.1.0 stored have an empty fingerprint."""
        event_id = self.key(*key)
        if event_id in self._said:
            return self._said[event_id]
        mind = Directory().owner(None, native.get("cwd") or self.header.get("cwd"))
        stored = Stimulus.objects.filter(mind=mind, event_id=event_id)
        return next(iter(stored.values_list("fingerprint", flat=True)), None) if mind else None


def _numbered(first_key: tuple[str, ...], number: int) -> tuple[str | int, ...]:
    return first_key if number == 1 else (*first_key, number)
