"""What a shell command is for, and how far its exit status can be believed."""

import re
from dataclasses import dataclass

from senses.perception.runners import SILENT, check_label
from senses.perception.shell import Step, operands, steps_of

#: Their status of 1 is an answer: no match, a difference, not there.
ANSWERING = {
    *("grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack", "findstr", "pgrep", "diff", "cmp", "test", "[", "[["),
    *("which", "where", "type", "command", "lsof"),
}
ANSWERING_GIT = {"grep", "diff", "check-ignore", "merge-base"}
WAITING = {"sleep", "wait", "watch", "start-sleep", "wait-on", "wait-for-it", "wait-for-it.sh"}
#: Looks at a background job.
LOOKING = {"jobs", "ps", "pgrep", "top", "journalctl", "nvidia-smi", "squeue"}
LOOKING_AT = {
    "docker": {"ps", "logs", "wait"},
    "docker-compose": {"ps", "logs"},
    "kubectl": {"get", "logs", "wait", "rollout"},
    "gh": {"run", "checks"},
    "systemctl": {"status", "is-active"},
    "tmux": {"capture-pane"},
    "pm2": {"logs", "status"},
}
JOB_OUTPUT = re.compile(r"\.(?:log|out|output)$")
WRITING = {"patch", "mv", "cp", "rm", "touch", "apply_patch"}
WRITING_GIT = {"apply", "checkout", "restore", "stash", "reset", "revert", "pull", "merge"}
#: They pass on the start or the end of what they are given, so nothing out means nothing in.
UNFILTERING = {"head", "tail", "cat", "tee"}


@dataclass(frozen=True)
class Check:
    label: str
    #: The line cannot succeed unless this check does.
    proven_by_success: bool = True
    #: Nothing after it can have made the line fail.
    blamed_for_failure: bool = True
    #: No output means that it passed.
    proven_by_silence: bool = False


@dataclass(frozen=True)
class Purpose:
    checks: tuple[Check, ...] = ()
    #: A failing status may be only an answer.
    answers: bool = False
    waits: bool = False
    writes: bool = False


def purpose_of(command: str) -> Purpose:
    steps = steps_of(command)
    checks: dict[str, Check] = {}
    for position, step in enumerate(steps):
        if (label := check_label(step)) and step.then != "&":
            checks[label] = _check(label, steps[position:])
    in_background = bool(steps) and steps[-1].then == "&"
    return Purpose(
        checks=tuple(checks.values()),
        answers=_answers(steps),
        waits=in_background or any(map(_waits, steps)) or (not checks and any(map(_looks_at_a_job, steps))),
        writes=any(map(_writes, steps)),
    )


def _check(label: str, steps: list[Step]) -> Check:
    """`steps` begins with the check."""
    later = steps[1:]
    piped_only = all(step.then in ("|", "") and not step.target for step in steps)
    unfiltered = piped_only and all(step.program in UNFILTERING for step in later)
    return Check(
        label,
        proven_by_success=all(step.then in ("&&", "") for step in steps),
        blamed_for_failure=not later or unfiltered,
        proven_by_silence=unfiltered and label in SILENT,
    )


def _answers(steps: list[Step]) -> bool:
    """In `test -f x && cat x`, the status may be that of any step of the last chain."""
    for position in reversed(range(len(steps))):
        step = steps[position]
        if step.then not in ("", "&&"):
            return False
        if step.program in ANSWERING or (step.program == "git" and _verb(step) in ANSWERING_GIT):
            return True
    return False


def _verb(step: Step) -> str:
    return next(iter(operands(step.arguments)), "")


def _waits(step: Step) -> bool:
    return step.program in WAITING


def _looks_at_a_job(step: Step) -> bool:
    if step.program in ("tail", "cat", "wc"):
        return any(map(JOB_OUTPUT.search, step.arguments))
    return step.program in LOOKING or not LOOKING_AT.get(step.program, set()).isdisjoint(step.arguments[:3])


def _writes(step: Step) -> bool:
    if step.program in ("sed", "perl"):
        return any(argument.startswith(("-i", "-pi", "--in-place")) for argument in step.arguments)
    if step.program in ("cat", "echo", "printf"):
        return step.target not in ("", "/dev/null")
    return step.program in WRITING or (step.program == "git" and _verb(step) in WRITING_GIT)
