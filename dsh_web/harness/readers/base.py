import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from dsh_web.core.tools import REGISTRY
from dsh_web.harness.events import Event
from dsh_web.harness.models import OwnCall

#: Prompts that a harness writes to itself.
MACHINE_WRITTEN = re.compile(
    r"\s*<(task-notification|system-reminder|local-command-\w+|bash-stdout|subagent_notification|turn_aborted|hook_prompt)\b"
)


class Reader:
    """Reads one session. Native events are other programs' JSON, so one of the wrong shape is skipped, never fatal."""

    name: ClassVar[str]

    def __init__(self, header: dict[str, Any]) -> None:
        #: What is known of the session. A reader may add to it, and gets it back when it reads on in the same log.
        self.header = header
        #: Whether each tool call seen so far was to one of our tools.
        self.calls: dict[str, bool] = {}
        self.ignored = 0

    def read(self, natives: Iterable[Any]) -> Iterator[Event]:
        for native in natives:
            events = []
            with suppress(ValueError, LookupError, TypeError, AttributeError, OverflowError):
                events = list(self.translate(native))
            self.ignored += not events
            yield from events

    def translate(self, native: Any) -> Iterator[Event]:
        raise NotImplementedError

    def logs(self) -> list[Path]:
        """Files that may hold what the live events left out."""
        path = self.header.get("transcript_path")
        return [Path(path)] if isinstance(path, str) and path else []

    def key(self, *parts: str | int) -> str:
        if not all(isinstance(part, str | int) and part != "" for part in parts):
            raise ValueError("an id is missing")
        key = ":".join(map(str, (self.name, *parts)))
        return key if len(key) <= 255 else f"{self.name}:{hashlib.sha256(key.encode()).hexdigest()}"

    def note_call(self, key: str, tool: str) -> None:
        self.calls[key] = is_our_tool(tool)

    def is_own_call(self, key: str) -> bool:
        return self.calls[key] if key in self.calls else OwnCall.objects.filter(key=key).exists()

    def remember_own_calls(self) -> None:
        OwnCall.objects.bulk_create([OwnCall(key) for key, own in self.calls.items() if own], ignore_conflicts=True)


def is_our_tool(name: str) -> bool:
    """MCP clients put `mcp__server__` before the name."""
    return name.rpartition("__")[2] in REGISTRY


def text_of(content: Any, kind: str = "text", field: str = "text") -> str:
    """A string, or the blocks of one kind in a list of them."""
    if isinstance(content, str):
        return content if kind == "text" else ""
    return "\n\n".join(block[field] for block in content if isinstance(block, dict) and block.get("type") == kind)
