"""Claude Code. A hook and the transcript's line for the same thing get the same id."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dsh_web.harness.events import ReadEvent
from dsh_web.harness.readers.actions import Action, action_of
from dsh_web.harness.readers.base import MACHINE_WRITTEN, is_our_tool, text_of
from dsh_web.harness.readers.hooked import HookedReader

STOPS = ("[Request interrupted by user", "The user doesn't want to proceed")
#: A hook gets a slash command as it was typed. The transcript wraps it, or in older versions has its name alone.
SLASH_COMMAND = re.compile(r"\s*/[a-z][\w:-]*(?:\s|$)")
#: The call was never tried: a rule or a hook refused it, or it went down with another call.
NOT_TRIED = re.compile(
    r"(?:<tool_use_error>)?(?:Permission (?:to use|for this)|.{0,80}denied by your permission|Blocked: |Cancelled: "
    r"|Sibling tool call|PreToolUse:|Claude requested permissions|This (?:Bash )?command (?:requires|contains mult))"
)
#: A call that is refused before it runs, such as an edit that does not apply, has no hook of its own.
INVALID = "<tool_use_error>"
EXIT_CODE = re.compile(r"\A(?:Error: )?Exit code \d+\n?")
TOOL_HOOKS = ("PostToolUse", "PostToolUseFailure", "PostToolBatch")
#: Older versions write no `stop_reason`, so only these lines show that a turn has ended.
AFTER_A_TURN = ("turn_duration", "stop_hook_summary")
TURN_ENDS = {"Stop": "turn_done", "Interrupt": "turn_stopped", "StopFailure": "turn_failed"}


class ClaudeCodeReader(HookedReader):
    name = "claude-code"
    nudging_hooks = TOOL_HOOKS

    @property
    def needs_log_now(self) -> bool:
        """The hooks of a call have all of it, and the reasoning can wait for the sweep."""
        return self.hook not in ("PreToolUse", *TOOL_HOOKS)

    def logs(self) -> list[Path]:
        logs = super().logs()
        if logs and self.needs_log_now:
            logs += sorted(logs[0].with_suffix("").glob("subagents/**/agent-*.jsonl"))
        return logs

    @classmethod
    def header_for(cls, log: Path) -> dict[str, Any]:
        for folder in log.parents:
            if folder.name == "subagents":
                return {"session": folder.parent.name, "agent": log.stem.removeprefix("agent-")}
        return {"session": log.stem}

    def read_hook(self, hook: Any) -> Iterator[ReadEvent]:
        match self.hook:
            case "UserPromptSubmit" if not self.agent:
                if not MACHINE_WRITTEN.match(hook["prompt"]) and not SLASH_COMMAND.match(hook["prompt"]):
                    yield self.message(hook, ("prompt", hook["prompt_id"]), hook["prompt"])
            case "PreToolUse" if is_our_tool(hook["tool_name"]):
                self.folders[self.key(hook["tool_use_id"])] = str(hook["cwd"])
            case "PostToolUseFailure" if hook.get("is_interrupt"):
                yield self.event(hook, "turn_stopped", "turn", hook["prompt_id"])
            case "PostToolUse":
                yield from self._hooked_call(hook, hook, hook.get("tool_response"), failed=False)
            case "PostToolUseFailure":
                yield from self._hooked_call(hook, hook, hook.get("error"), failed=True)
            case "PostToolBatch":
                for call in hook["tool_calls"]:
                    if str(call.get("tool_response")).startswith(INVALID):
                        yield from self._hooked_call(hook, call, call["tool_response"], failed=True)
            case "Stop" | "Interrupt" | "StopFailure" if not self.agent:
                yield self.event(hook, TURN_ENDS[self.hook], "turn", hook["prompt_id"])

    def _hooked_call(self, hook: Any, call: Any, response: Any, *, failed: bool) -> Iterator[ReadEvent]:
        if not is_our_tool(call["tool_name"]) and not (failed and NOT_TRIED.match(str(response))):
            action = action_of(call["tool_name"], call.get("tool_input"))
            yield self._result(hook, hook["prompt_id"], call["tool_use_id"], action, response, failed=failed)

    def _result(
        self, native: Any, turn: str, call_id: str, call: str | Action, response: Any, *, failed: bool
    ) -> ReadEvent:
        event = self.event(native, "tool_failed" if failed else "tool_ok", "tool", turn, call_id)
        event.fingerprint = self.key(call_id)  # a fork keeps this, but not the turn's id
        in_background = isinstance(response, dict) and bool(response.get("backgroundTaskId"))
        return self.answer(event, call, _output(response), waiting=in_background)

    def read_line(self, line: Any) -> Iterator[ReadEvent]:
        if line["type"] == "system" and line.get("subtype") in AFTER_A_TURN and not line.get("isSidechain"):
            if turn := self.header.get("turn"):
                yield self.event(line, "turn_done", "turn", turn)
            return
        if line["type"] not in ("user", "assistant", "attachment"):
            return
        self.header["session"] = line.get("sessionId") or self.header.get("session")
        self.header["agent"] = (line.get("agentId") or self.agent or "subagent") if line.get("isSidechain") else None
        if line["type"] == "user":
            yield from self._user_line(line, line["message"]["content"])
        elif line["type"] == "assistant":
            yield from self._assistant_line(line, line["message"])
        elif line["attachment"]["type"] == "queued_command":
            yield from self._queued_line(line, line["attachment"])

    def _user_line(self, line: Any, content: Any) -> Iterator[ReadEvent]:
        results = [block for block in content if isinstance(block, dict) and block.get("type") == "tool_result"]
        text = text_of(content)
        turn = self._turn_of(line, opens=not results and not text.startswith(STOPS))
        for result in results:
            yield from self._result_block(line, turn, result)
        if results or any(map(line.get, ("isSidechain", "isMeta", "isCompactSummary"))):
            return
        if text.startswith(STOPS):
            yield self.event(line, "turn_stopped", "turn", turn)
        elif _is_a_persons(line, text):
            self.header["said"] = 1
            yield self.message(line, ("prompt", turn), text, 1)

    def _turn_of(self, line: Any, *, opens: bool) -> str:
        """A fork gives all its parent's lines a new `promptId`. A turn's first line keeps the old one beside it."""
        own = line.get("promptId")
        original = line.get("turnPromptId")
        if original:
            self.header["copied_as"] = own if own != original else None
        if own and own == self.header.get("copied_as"):
            turn = original or self.header.get("turn")
        else:
            turn = own or (line["uuid"] if opens else self.header.get("turn"))
        if turn != self.header.get("turn"):
            self.header.update(turn=turn, said=0)
        return str(turn or "")

    def _result_block(self, line: Any, turn: str, result: Any) -> Iterator[ReadEvent]:
        call = self.key(result["tool_use_id"])
        text = text_of(result.get("content") or "")
        failed = bool(result.get("is_error"))
        refused = line.get("toolDenialKind") or (line.get("permissionDecision") or {}).get("decision") == "reject"
        if text.startswith(STOPS) or (failed and (refused or NOT_TRIED.match(text))):
            self.unanswered.pop(call, None)
        elif not self.is_own_call(call):
            whole = line.get("toolUseResult")  # as the hook has it, where the model may have had only its start
            response = whole if isinstance(whole, dict) and not failed else text
            yield self._result(line, turn, result["tool_use_id"], call, response, failed=failed)

    def _queued_line(self, line: Any, queued: Any) -> Iterator[ReadEvent]:
        """A message that was typed in the middle of a turn."""
        text = text_of(queued["prompt"])
        if queued.get("commandMode", "prompt") != "prompt" or self.agent or not _is_a_persons(queued, text):
            return
        if turn := self.header.get("turn"):
            self.header["said"] = self.header.get("said", 1) + 1
            yield self.message(line, ("prompt", turn), text, self.header["said"])
        else:
            yield self.message(line, ("prompt", line["uuid"]), text, 1)

    def _assistant_line(self, line: Any, message: Any) -> Iterator[ReadEvent]:
        for block in message["content"]:
            if block["type"] == "tool_use":
                call = self.key(block["id"])
                self.note_call(call, block["name"], block.get("input"))
                if self.calls[call] and line.get("cwd"):
                    self.folders[call] = str(line["cwd"])
        if thinking := text_of(message["content"], "thinking", "thinking"):
            yield self.event(line, "reasoning", line["uuid"], text=thinking)
        if (turn := self.header.get("turn")) and not self.agent:
            if line.get("isApiErrorMessage"):
                yield self.event(line, "turn_failed", "turn", turn)
            elif message.get("stop_reason") == "end_turn" and not thinking:
                yield self.event(line, "turn_done", "turn", turn)


def _is_a_persons(line: Any, text: str) -> bool:
    from_a_person = (line.get("origin") or {}).get("kind", "human") == "human"
    return from_a_person and not MACHINE_WRITTEN.match(text) and not SLASH_COMMAND.fullmatch(text)


def _output(response: Any) -> str | None:
    if response is None:
        return None
    if isinstance(response, str):
        return EXIT_CODE.sub("", response)
    if isinstance(response, dict) and "stdout" in response:
        return "\n".join(filter(None, [response["stdout"], response.get("stderr")]))
    return json.dumps(response, ensure_ascii=False)
