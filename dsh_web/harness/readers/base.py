import hashlib
import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

from pydantic import TypeAdapter

from dsh_web.core.text import clip, one_line
from dsh_web.core.tools import REGISTRY
from dsh_web.harness.events import ReadEvent, intent_in
from dsh_web.harness.models import OwnCall, PendingCall
from dsh_web.harness.readers.actions import Action, action_of
from senses.perception.calls import Intent
from senses.perception.outputs import TAIL_CHARS

logger = logging.getLogger(__name__)

#: Prompts that a harness writes to itself.
MACHINE_WRITTEN = re.compile(
    r"\s*<(task-notification|system-reminder|local-command-\w+|command-(name|message)|bash-(input|stdout|stderr)"
    r"|subagent_notification|turn_aborted|hook_prompt|environment_context|user_shell_command)\b"
)
INTENT = TypeAdapter(Intent)


class Reader:
    """Reads one session. Native events are other programs' JSON, so one of the wrong shape is counted, never fatal."""

    name: ClassVar[str]

    def __init__(self, header: dict[str, Any]) -> None:
        #: What is known of the session. A reader may add to it, and gets it back when it reads on in the same log.
        self.header = header
        #: Whether each tool call seen so far was to one of our tools.
        self.calls: dict[str, bool] = {}
        #: The calls whose results have not been seen yet.
        self.unanswered: dict[str, Action] = {}
        #: The folders that sessions and calls of our tools come from, by their keys.
        self.folders: dict[str, str] = {}
        #: Native events that gave no event. Of them, those that should have, and the last one's kind.
        self.ignored = 0
        self.unreadable = 0
        self.last_unreadable = ""

    @property
    def session(self) -> str:
        """A subagent's is that of the agent that started it."""
        return str(self.header.get("session") or "")[:255]

    @property
    def agent(self) -> str:
        return str(self.header.get("agent") or "")[:255]

    @property
    def can_nudge(self) -> bool:
        """Whether the answer to what it has just read can reach the model."""
        return False

    @property
    def needs_log_now(self) -> bool:
        """Whether what it has just read leaves out something that its log has."""
        return True

    def read(self, natives: Iterable[Any]) -> Iterator[ReadEvent]:
        for native in natives:
            try:
                events = list(self.translate(native))
            except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
                self._count_unreadable(native, error)
                events = []
            self.ignored += not events
            yield from events

    def translate(self, native: Any) -> Iterator[ReadEvent]:
        raise NotImplementedError

    def logs(self) -> list[Path]:
        """Files that may hold what the live events left out."""
        path = self.header.get("transcript_path")
        return [Path(path)] if isinstance(path, str) and path else []

    @classmethod
    def header_for(cls, log: Path) -> dict[str, Any]:
        """What a log's path says of it."""
        return {}

    def key(self, *parts: str | int) -> str:
        if not all(isinstance(part, str | int) and part != "" for part in parts):
            raise ValueError("an id is missing")
        key = ":".join(map(str, (self.name, *parts)))
        return key if len(key) <= 255 else f"{self.name}:{hashlib.sha256(key.encode()).hexdigest()}"

    def event(self, native: Any, kind: Any, *key: str | int, **fields: Any) -> ReadEvent:
        return ReadEvent(
            id=self.key(*key),
            kind=kind,
            at=self.time_of(native),
            cwd=native.get("cwd") or self.header.get("cwd"),
            session=self.session or None,
            agent=self.agent or None,
            **fields,
        )

    def time_of(self, native: Any) -> Any:
        return native.get("timestamp")

    def note_call(self, key: str, tool: str, arguments: Any = None) -> None:
        self.calls[key] = is_our_tool(tool)
        if not self.calls[key]:
            self.unanswered[key] = action_of(tool, arguments)

    def is_own_call(self, key: str) -> bool:
        return self.calls[key] if key in self.calls else OwnCall.objects.filter(key=key).exists()

    def answer(self, event: ReadEvent, call: str | Action, output: str | None, *, waiting: bool = False) -> ReadEvent:
        """Fill in what the call was, and its output. `call` may be the key that it was noted under."""
        action = self.unanswered.pop(call, None) if isinstance(call, str) else call
        if action:
            event = event.model_copy(update=action._asdict())
        elif pending := PendingCall.objects.filter(key=call).first():
            event.intent = INTENT.validate_python(pending.intent)
        event.output = output and output[-TAIL_CHARS:]
        event.waiting = event.waiting or waiting
        return event

    def remember_own_calls(self) -> None:
        """And what the others set out to do, for a result that comes later. No argument is stored."""
        OwnCall.objects.bulk_create([OwnCall(key) for key, own in self.calls.items() if own], ignore_conflicts=True)
        pending = [
            PendingCall(key, intent=INTENT.dump_python(intent_in(action), mode="json"))
            for key, action in self.unanswered.items()
        ]
        PendingCall.objects.bulk_create(pending, update_conflicts=True, update_fields=["intent"], unique_fields=["key"])

    def _count_unreadable(self, native: Any, error: Exception) -> None:
        """The error's own message may quote what a person wrote, so only a missing key is named."""
        why = f"no {error}" if type(error) is KeyError else type(error).__name__
        what = f"{_kind_of(native)}: {why}" if isinstance(native, dict) else "not a JSON object"
        what = clip(one_line(what), 200)
        if what != self.last_unreadable:
            logger.warning("An event from %s could not be read (%s). Its format may have changed.", self.name, what)
        self.unreadable += 1
        self.last_unreadable = what


def _kind_of(native: dict[str, Any]) -> str:
    payload = native.get("payload")
    names = [native.get("hook_event_name"), native.get("type"), isinstance(payload, dict) and payload.get("type")]
    return "/".join(name[:40] for name in names if isinstance(name, str)) or "?"


def is_our_tool(name: str) -> bool:
    """MCP clients put `mcp__server__` before the name."""
    return name.rpartition("__")[2] in REGISTRY


def text_of(content: Any, kind: str = "text", field: str = "text") -> str:
    """A string, or the blocks of one kind in a list of them."""
    if isinstance(content, str):
        return content if kind == "text" else ""
    return "\n\n".join(block[field] for block in content if isinstance(block, dict) and block.get("type") == kind)
