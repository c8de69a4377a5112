"""Codex. Its hooks say nothing of a tool's outcome, so that comes from the transcript."""

from collections.abc import Iterator
from typing import Any

from dsh_web.harness.events import Event
from dsh_web.harness.readers.base import MACHINE_WRITTEN, Reader, is_our_tool, text_of

OUTCOMES = {"completed": "tool_ok", "failed": "tool_failed"}


class CodexReader(Reader):
    name = "codex"

    def translate(self, native: Any) -> Iterator[Event]:
        if "hook_event_name" in native:
            yield from self._hook(native)
        elif native["type"] == "session_meta":
            meta = native["payload"]
            self.header.update(cwd=meta["cwd"], subagent=meta.get("thread_source") == "subagent")
        elif native["type"] == "event_msg":
            yield from self._line(native, native["payload"])

    def _hook(self, hook: Any) -> Iterator[Event]:
        self.header["transcript_path"] = hook.get("transcript_path")
        match hook["hook_event_name"]:
            case "UserPromptSubmit" if not MACHINE_WRITTEN.match(hook["prompt"]) and not hook.get("agent_id"):
                yield self._event(hook, "message", hook["turn_id"], "prompt", text=hook["prompt"])
            case "Stop":
                yield self._event(hook, "turn_done", hook["turn_id"], "end")

    def _line(self, line: Any, payload: Any) -> Iterator[Event]:
        turn, item = payload["turn_id"], payload.get("item")
        match payload["type"], item and item["type"]:
            case "task_complete", _:
                yield self._event(line, "turn_failed" if payload.get("error") else "turn_done", turn, "end")
            case "turn_aborted", _:
                yield self._event(line, "turn_stopped", turn, "end")
            case "item_completed", "UserMessage" if not self.header.get("subagent"):
                if not MACHINE_WRITTEN.match(text := text_of(item["content"])):
                    yield self._event(line, "message", turn, "prompt", text=text)
            case "item_completed", "Reasoning":
                parts = dict.fromkeys([*(item.get("summary_text") or []), *(item.get("raw_content") or [])])
                yield self._event(line, "reasoning", turn, item["id"], text="\n\n".join(parts))
            case "item_completed", "CommandExecution" | "McpToolCall" | "FileChange" if not is_our_tool(
                item.get("tool", "")
            ):
                yield self._event(line, OUTCOMES[item["status"]], turn, item["id"])

    def _event(self, native: Any, kind: Any, *key: str, text: str | None = None) -> Event:
        cwd = native.get("cwd") or self.header.get("cwd")
        return Event(id=self.key(*key), kind=kind, at=native.get("timestamp"), cwd=cwd, text=text)
