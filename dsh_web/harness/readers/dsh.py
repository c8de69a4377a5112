"""DeepSeek Harness."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from dsh_web.harness.events import ReadEvent
from dsh_web.harness.readers.base import Reader, text_of
from senses.perception.outputs import TAIL_CHARS

READ = ("user/message", "assistant/message", "tool/call", "tool/result", "turn/end")
PEOPLE = ("user", "user-question-reply")
TURN_ENDS = {
    "completed": "turn_done",
    "aborted": "turn_stopped",
    "interrupted": "turn_stopped",
    "error": "turn_failed",
    "max-tokens": "turn_failed",
    "blocked": "turn_failed",
}
#: A shell command that fails is not an error to the harness. Only its last line says so.
EXIT_CODE = re.compile(r"\[(?:exit code:|Command finished with exit code) (-?\d+)\]\s*\Z")


class DshReader(Reader):
    name = "dsh"

    @property
    def session(self) -> str:
        parent = self.header.get("parentSession") if self.agent else None
        return str(parent or self.header.get("id") or "")[:255]

    @property
    def agent(self) -> str:
        return str(self.header.get("id") or "subagent")[:255] if self.header.get("origin") == "subagent" else ""

    @property
    def can_nudge(self) -> bool:
        return True

    def read(self, natives: Iterable[Any]) -> Iterator[ReadEvent]:
        if isinstance(natives, list):
            inherited = inherited_count(natives)
            self.ignored, natives = self.ignored + inherited, natives[inherited:]
        return super().read(natives)

    def translate(self, native: Any) -> Iterator[ReadEvent]:
        if native["type"] not in READ:
            return
        data = native["data"]
        session = self.header.get("id") or "unknown"
        if native.get("surfaceOp") not in (None, "append"):  # compaction sends old results again
            return
        match native["type"]:
            case "user/message" if data["source"]["kind"] in PEOPLE and self.header.get("origin") != "subagent":
                yield self.event(native, "message", data["id"], text=text_of(data["content"]))
            case "assistant/message":
                if reasoning := text_of(data["message"]["content"], "reasoning"):
                    yield self.event(native, "reasoning", data["message"]["id"], text=reasoning)
            case "tool/call":
                self.note_call(self.key(session, data["callId"]), data["name"], data.get("arguments"))
            case "tool/result" if (data.get("error") or {}).get("code") != "ABORTED":  # that is part of a stop
                message = data["message"]
                result = message if "toolCallId" in message else message["content"][0]  # version 0 nests it
                call = self.key(session, result["toolCallId"])
                if not self.is_own_call(call):
                    event = self.event(native, "tool_failed" if _failed(result) else "tool_ok", message["id"])
                    yield self.answer(event, call, _output(result))
            case "turn/end" if not self._is_inherited(native) and data["reason"]["kind"] != "forked":
                yield self.event(native, TURN_ENDS[data["reason"]["kind"]], session, "turn", data["turn"])

    def _is_inherited(self, native: Any) -> bool:
        """A fork repeats its parent's turns. Messages keep their ids there, but a turn's end does not."""
        return bool(self.header.get("isSeeded")) and native["time"] < self.header.get("createdAt", 0)

    def time_of(self, native: Any) -> datetime | None:
        return datetime.fromtimestamp(native["time"] / 1000, UTC) if native.get("time") else None


def inherited_count(natives: Iterable[Any]) -> int:
    """How many of a fork's first events are its parent's."""
    count = 0
    for position, native in enumerate(natives, 1):
        match native:
            case {"type": "session/end-seed", "data": {"inherited": True}} | {
                "type": "session/end-seed",
                "inherited": True,
            }:
                count = position
    return count


def _failed(result: dict[str, Any]) -> bool:
    exit_code = EXIT_CODE.search(text_of(result.get("content") or [])[-200:])
    return bool(result.get("isError") or (exit_code and int(exit_code[1])))


def _output(result: dict[str, Any]) -> str:
    """Without what the harness adds, so that it reads as the command's own."""
    text = text_of(result.get("content") or [])[-2 * TAIL_CHARS :]
    return EXIT_CODE.sub("", text).replace("[stderr]\n", "").removeprefix("(no output)")
