"""Claude Code. A hook and the transcript's line for the same thing get the same id."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dsh_web.harness.events import Event
from dsh_web.harness.readers.base import MACHINE_WRITTEN, Reader, is_our_tool, text_of

STOPS = ("[Request interrupted by user", "The user doesn't want to proceed")


class ClaudeCodeReader(Reader):
    name = "claude-code"

    def translate(self, native: Any) -> Iterator[Event]:
        if "hook_event_name" in native:
            yield from self._hook(native)
        elif native["type"] == "user":
            yield from self._user_line(native, native["message"]["content"])
        elif native["type"] == "assistant":
            yield from self._assistant_line(native, native["message"])

    def logs(self) -> list[Path]:
        return [path for log in super().logs() for path in (log, *log.parent.glob(f"{log.stem}/subagents/*.jsonl"))]

    def _hook(self, hook: Any) -> Iterator[Event]:
        self.header["transcript_path"] = hook.get("transcript_path")
        match hook["hook_event_name"]:
            case "UserPromptSubmit" if not MACHINE_WRITTEN.match(hook["prompt"]) and not hook.get("agent_id"):
                yield self._event(hook, "message", "prompt", hook["prompt_id"], text=hook["prompt"])
            case "PostToolUseFailure" if hook.get("is_interrupt"):
                yield self._event(hook, "turn_stopped", "turn", hook["prompt_id"])
            case "PostToolUse" | "PostToolUseFailure" as name if not is_our_tool(hook["tool_name"]):
                kind = "tool_ok" if name == "PostToolUse" else "tool_failed"
                yield self._event(hook, kind, "tool", hook["prompt_id"], hook["tool_use_id"])
            case "Stop":
                yield self._event(hook, "turn_done", "turn", hook["prompt_id"])

    def _user_line(self, line: Any, content: Any) -> Iterator[Event]:
        results = [block for block in content if isinstance(block, dict) and block.get("type") == "tool_result"]
        text, earlier = text_of(content), self.header.get("turn")
        turn = self.header["turn"] = line.get("promptId") or (
            earlier if results or text.startswith(STOPS) else line["uuid"]
        )
        for result in results:
            stopped = text_of(result.get("content") or "").startswith(STOPS)
            if not stopped and not self.is_own_call(self.key(result["tool_use_id"])):
                kind = "tool_failed" if result.get("is_error") else "tool_ok"
                yield self._event(line, kind, "tool", turn or "", result["tool_use_id"])
        if results or any(map(line.get, ("isSidechain", "isMeta", "isCompactSummary"))):
            return
        if text.startswith(STOPS):
            yield self._event(line, "turn_stopped", "turn", turn or "")
        elif (line.get("origin") or {}).get("kind", "human") == "human" and not MACHINE_WRITTEN.match(text):
            yield self._event(line, "message", "prompt", turn or "", text=text)

    def _assistant_line(self, line: Any, message: Any) -> Iterator[Event]:
        for block in message["content"]:
            if block["type"] == "tool_use":
                self.note_call(self.key(block["id"]), block["name"])
        if thinking := text_of(message["content"], "thinking", "thinking"):
            yield self._event(line, "reasoning", line["uuid"], text=thinking)
        if (turn := self.header.get("turn")) and not line.get("isSidechain"):
            if line.get("isApiErrorMessage"):
                yield self._event(line, "turn_failed", "turn", turn)
            elif message.get("stop_reason") == "end_turn" and not thinking:
                yield self._event(line, "turn_done", "turn", turn)

    def _event(self, native: Any, kind: Any, *key: str, text: str | None = None) -> Event:
        cwd = native.get("cwd") or self.header.get("cwd")
        return Event(id=self.key(*key), kind=kind, at=native.get("timestamp"), cwd=cwd, text=text)
