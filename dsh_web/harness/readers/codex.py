"""Codex. Its hooks do not say how a command ended, so that comes from its log, the rollout."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dsh_web.harness.events import ReadEvent, intent_in
from dsh_web.harness.readers.actions import Action, action_of
from dsh_web.harness.readers.base import MACHINE_WRITTEN, is_our_tool, text_of
from dsh_web.harness.readers.hooked import HookedReader
from senses.perception.calls import shows_a_red_check

OUTCOMES = {"completed": "tool_ok", "failed": "tool_failed"}
INTERRUPTED = -1
SLASH_COMMAND = re.compile(r"\s*/[a-z][\w:-]*\s*")
PATCH_FAILED = ("apply_patch verification failed", "Failed to find expected lines")
#: What stands before a command's output, as the model gets it.
EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d+)$", re.MULTILINE)
STILL_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
THREAD_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class CodexReader(HookedReader):
    name = "codex"
    nudging_hooks = ("PostToolUse",)

    @classmethod
    def header_for(cls, log: Path) -> dict[str, Any]:
        thread = THREAD_ID.search(log.name)
        return {"session": thread[0] if thread else log.name.partition(".")[0]}

    @property
    def is_subagent(self) -> bool:
        return bool(self.agent or self.header.get("subagent"))

    def read_hook(self, hook: Any) -> Iterator[ReadEvent]:
        match self.hook:
            case "UserPromptSubmit" if self._is_a_persons(hook["prompt"]):
                yield self.message(hook, (hook["turn_id"], "prompt"), hook["prompt"])
            case "PostToolUse":
                yield from self._red_check(hook)
            case "Stop" if not self.is_subagent:
                yield self.event(hook, "turn_done", hook["turn_id"], "end")
            case "Interrupt" if not self.is_subagent:
                yield self.event(hook, "turn_stopped", hook["turn_id"], "end")

    def _red_check(self, hook: Any) -> Iterator[ReadEvent]:
        """Where the output alone shows it, a nudge need not wait for a rollout that lags, or that is not kept."""
        action = action_of(hook["tool_name"], hook.get("tool_input"))
        output = hook.get("tool_response")
        if isinstance(output, str) and shows_a_red_check(intent_in(action), output):
            yield self.answer(self.event(hook, "tool_failed", hook["turn_id"], hook["tool_use_id"]), action, output)

    def read_line(self, line: Any) -> Iterator[ReadEvent]:
        match line["type"]:
            case "session_meta" if "legacy" not in self.header:  # a fork's log may repeat its parent's
                self._read_meta(line["payload"])
            case "turn_context":
                self._begin_turn(line["payload"].get("turn_id"))
            case "event_msg":
                yield from self._event_line(line, line["payload"])
            case "response_item":
                yield from self._response_line(line, line["payload"])

    def _read_meta(self, meta: Any) -> None:
        source = meta.get("source")
        spawned = source.get("subagent") if isinstance(source, dict) else None
        spawn = spawned.get("thread_spawn", {}) if isinstance(spawned, dict) else {}
        parent = meta.get("parent_thread_id") or spawn.get("parent_thread_id")
        thread = meta.get("id") or self.session
        self.header.update(cwd=meta["cwd"], session=thread, legacy=meta.get("history_mode") != "paginated")
        if parent or spawned or meta.get("thread_source") == "subagent":
            root = meta.get("session_id") if meta.get("session_id") != thread else None
            self.header.update(session=root or parent or thread, agent=thread, subagent=True)

    def _begin_turn(self, turn: str | None) -> None:
        if turn and turn != self.header.get("turn"):
            self.header.update(turn=turn, said=0)

    def _turn(self, payload: Any) -> str:
        """The oldest rollouts have no turn ids, and count as one turn."""
        return str(payload.get("turn_id") or self.header.get("turn") or self.session)

    def _event_line(self, line: Any, payload: Any) -> Iterator[ReadEvent]:
        turn = self._turn(payload)
        is_legacy = self.header.get("legacy", True)
        match payload["type"]:
            case "task_started":
                self._begin_turn(payload.get("turn_id"))
            case "task_complete" if not self.is_subagent:
                kind = "turn_failed" if payload.get("error") else "turn_done"
                yield self.event(line, kind, self._ended_turn(line, payload), "end")
            case "turn_aborted" if not self.is_subagent:
                yield self.event(line, "turn_stopped", self._ended_turn(line, payload), "end")
            case "item_completed":
                yield from self._item(line, payload["turn_id"], payload["item"])
            case "user_message" if is_legacy:
                yield from self._said_in(line, turn, payload["message"])
            case "agent_reasoning" if is_legacy:
                yield self.event(line, "reasoning", turn, "reasoning", line["timestamp"], text=payload["text"])
            case "patch_apply_end" if is_legacy and payload.get("status") != "declined":
                event = self.event(line, "tool_ok" if payload["success"] else "tool_failed", turn, payload["call_id"])
                yield self._patched(event, payload["call_id"], payload)
            case "mcp_tool_call_end" if is_legacy and not is_our_tool(payload["invocation"]["tool"]):
                yield self._legacy_mcp_call(line, turn, payload)

    def _ended_turn(self, line: Any, payload: Any) -> str:
        return str(payload.get("turn_id") or self.header.get("turn") or f"{self.session}:{line['timestamp']}")

    def _is_a_persons(self, text: str) -> bool:
        return not (self.is_subagent or MACHINE_WRITTEN.match(text) or SLASH_COMMAND.fullmatch(text))

    def _said_in(self, line: Any, turn: str, text: str) -> Iterator[ReadEvent]:
        if not self._is_a_persons(text):
            return
        number = None  # unless it has read this turn from its start
        if turn == self.header.get("turn", self.session):
            number = self.header["said"] = self.header.get("said", 0) + 1
        yield self.message(line, (turn, "prompt"), text, number)

    def _item(self, line: Any, turn: str, item: Any) -> Iterator[ReadEvent]:
        match item["type"]:
            case "UserMessage":
                yield from self._said_in(line, turn, text_of(item["content"]))
            case "Reasoning":
                parts = dict.fromkeys([*(item.get("summary_text") or []), *(item.get("raw_content") or [])])
                yield self.event(line, "reasoning", turn, item["id"], text="\n\n".join(parts))
            case "CommandExecution" | "McpToolCall" | "FileChange":
                self.unanswered.pop(self.key(item["id"]), None)
                tried = item["status"] != "declined" and item.get("exit_code") != INTERRUPTED
                if tried and not is_our_tool(item.get("tool", "")):
                    yield self._call_item(self.event(line, OUTCOMES[item["status"]], turn, item["id"]), item)

    def _call_item(self, event: ReadEvent, item: Any) -> ReadEvent:
        if item["type"] == "FileChange":
            return self._patched(event, item["id"], item)
        if item["type"] == "McpToolCall":
            action = action_of(f"mcp__{item.get('server')}__{item.get('tool')}", item.get("arguments"))
            return self.answer(event, action, json.dumps(item.get("result") or item.get("error"), ensure_ascii=False))
        steps = {step.get("type") for step in item.get("parsed_cmd") or []}
        if item.get("exit_code") == 1 and steps == {"search"} and not item.get("aggregated_output"):
            event.kind = "tool_ok"
        return self.answer(event, action_of("shell", {"command": item.get("command")}), item.get("aggregated_output"))

    def _patched(self, event: ReadEvent, call_id: str, change: Any) -> ReadEvent:
        self.unanswered.pop(self.key(call_id), None)
        path = next(iter(change.get("changes") or {}), None)
        return self.answer(event, Action("edit", path=self._as_patched(path)), change.get("stderr"))

    def _as_patched(self, path: str | None) -> str | None:
        """A patch names its file from the session's folder, and its result by the whole path."""
        return path and path.removeprefix(f"{self.header.get('cwd')}/")

    def _legacy_mcp_call(self, line: Any, turn: str, payload: Any) -> ReadEvent:
        call, result = payload["invocation"], payload["result"]
        failed = "Ok" not in result or result["Ok"].get("isError")
        event = self.event(line, "tool_failed" if failed else "tool_ok", turn, payload["call_id"])
        action = action_of(f"mcp__{call.get('server')}__{call['tool']}", call.get("arguments"))
        return self.answer(event, action, json.dumps(result, ensure_ascii=False))

    def _response_line(self, line: Any, payload: Any) -> Iterator[ReadEvent]:
        """What the model sent and got. A patch that does not apply, and a legacy command, are only here."""
        match payload["type"]:
            case "function_call" | "custom_tool_call" if payload["name"] == "write_stdin":
                self._resume_command(payload)
            case "function_call" | "custom_tool_call":
                if self.header.get("legacy") or payload["name"] == "apply_patch":
                    arguments = payload.get("arguments") or payload.get("input")
                    self._note(self.key(payload["call_id"]), payload["name"], arguments)
            case "function_call_output" | "custom_tool_call_output":
                text = text_of(payload["output"], "input_text") or text_of(payload["output"])
                if text.startswith(PATCH_FAILED):
                    event = self.event(line, "tool_failed", self._turn(payload), payload["call_id"])
                    yield self.answer(event, self.key(payload["call_id"]), text)
                elif self.header.get("legacy"):
                    yield from self._legacy_output(line, payload["call_id"], text)

    def _note(self, call: str, tool: str, arguments: Any) -> None:
        self.note_call(call, tool, arguments)
        if action := self.unanswered.get(call):
            self.unanswered[call] = action._replace(path=self._as_patched(action.path))

    def _resume_command(self, payload: Any) -> None:
        """A slow command ends in the output of a later look at it."""
        running = self.header.get("running", {})
        process = str(json.loads(payload["arguments"]).get("session_id"))
        if process in running:
            running[payload["call_id"]] = running.pop(process)

    def _legacy_output(self, line: Any, call_id: str, text: str) -> Iterator[ReadEvent]:
        running = self.header.setdefault("running", {})
        call_id = running.pop(call_id, call_id)
        preamble, _marker, output = text.partition("Output:\n")
        if text.startswith('{"output"'):
            whole = json.loads(text)
            preamble, output = f"Exit code: {whole['metadata']['exit_code']}", whole["output"]
        if process := STILL_RUNNING.search(preamble):
            running[process[1]] = call_id
        elif (status := EXIT_CODE.search(preamble)) and int(status[1]) != INTERRUPTED:
            event = self.event(line, "tool_failed" if int(status[1]) else "tool_ok", self._turn({}), call_id)
            yield self.answer(event, self.key(call_id), output)
        else:
            self.unanswered.pop(self.key(call_id), None)
