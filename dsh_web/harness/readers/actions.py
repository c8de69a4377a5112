"""What the harnesses' tools do, from their names and arguments."""

import hashlib
import json
import re
import shlex
from typing import Any, NamedTuple

TOOLS = {
    **dict.fromkeys(("bash", "powershell", "pwsh", "shell", "shell_command", "exec_command", "local_shell"), "shell"),
    **dict.fromkeys(("edit", "multiedit", "write", "notebookedit", "apply_patch", "str_replace_editor"), "edit"),
    **dict.fromkeys(("read", "grep", "glob", "ls", "read_image", "view_image", "read_file", "list_dir"), "read"),
}
#: Tools that wait, or look at a background job.
WAITING = re.compile(r"wait|sleep|monitor|wakeup|bashoutput|task(output|get|list)|job_|list_?agents|write_stdin")
#: They change from call to call, or say how to run it and not what to run.
INCIDENTAL = {"description", "justification", "timeout", "timeoutMs", "timeout_ms", "yield_time_ms", "replace_all"}
PATCHED_FILE = re.compile(r"^\*\*\* (?:Update|Add|Delete) File: (.+)$", re.MULTILINE)


class Action(NamedTuple):
    """The fields of an event that describe the call."""

    tool: str = "other"
    command: str | None = None
    path: str | None = None
    input: str | None = None
    waiting: bool = False


def action_of(name: str, arguments: Any) -> Action:
    """`arguments` is a mapping, or JSON of one, or a patch."""
    name = name.lower()
    tool = TOOLS.get(name, "other")
    if arguments is None:  # an older bridge sends none
        return Action(tool)
    arguments = _as_mapping(arguments)
    if name == "str_replace_editor" and arguments.get("command") == "view":
        tool = "read"
    waiting = bool(arguments.get("run_in_background") or WAITING.search(name))
    command = _command(arguments.get("command") or arguments.get("cmd"))
    if tool == "shell" and command:
        return Action(tool, command=command, waiting=waiting)
    path = arguments.get("file_path") or arguments.get("notebook_path") or arguments.get("path")
    if name == "apply_patch" and (patched := PATCHED_FILE.search(command or str(arguments.get("input")))):
        path = patched[1].strip()
    if not arguments and tool != "other":
        return Action(tool)
    essential = {key: value for key, value in arguments.items() if key not in INCIDENTAL}
    digest = hashlib.sha256(json.dumps([name, essential], sort_keys=True).encode()).hexdigest()
    return Action(tool, path=path if isinstance(path, str) else None, input=digest, waiting=waiting)


def _as_mapping(arguments: Any) -> dict[str, Any]:
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments)
        except (ValueError, RecursionError):
            return {"command": arguments}
    return arguments if isinstance(arguments, dict) else {"input": arguments}


def _command(command: Any) -> str | None:
    """Codex gives `["/bin/bash", "-lc", "pytest"]` in its log, and `pytest` in its hook."""
    if isinstance(command, list):
        words = list(map(str, command))
        return words[-1] if len(words) >= 3 and words[-2].lower() in ("-c", "-lc", "-command") else shlex.join(words)
    return command if isinstance(command, str) else None
