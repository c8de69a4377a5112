"""Reading a tool call, and keeping nothing of it that could be a secret.

It takes two steps, since a harness may report the call long before its result. What lies between is safe to store.
"""

import hashlib
from dataclasses import dataclass, field

from senses.engine.stimuli import GREEN, RED, UNKNOWN, Call
from senses.perception import outputs
from senses.perception.commands import JOB_OUTPUT, Check, Purpose, purpose_of
from senses.perception.outputs import Output
from senses.perception.runners import runs_tests

LONGEST_NAME = 60
LAST_WORDS = 300


class Digester:
    """The key keeps a short password from being guessed from its digest."""

    def __init__(self, secret: str) -> None:
        self._keyed = hashlib.blake2b(key=hashlib.sha256(secret.encode()).digest(), digest_size=8)

    def __call__(self, *parts: str) -> str:
        digest = self._keyed.copy()
        digest.update("\0".join(parts).encode(errors="replace"))
        return digest.hexdigest()


@dataclass(frozen=True)
class Intent:
    """What a call sets out to do. `path` and `arguments` are digests."""

    tool: str = "other"
    name: str = ""
    path: str = ""
    arguments: str = ""
    purpose: Purpose = field(default_factory=Purpose)


def intent_of(
    digest: Digester, *, tool: str = "", command: str = "", path: str = "", arguments: str = "", waits: bool = False
) -> Intent:
    if not tool:
        tool = "shell" if command else "other"
    if waits or (tool == "read" and JOB_OUTPUT.search(path)):
        purpose = Purpose(waits=True)  # a check that goes on in the background has no result yet
    elif tool == "shell":
        purpose = purpose_of(command)
    else:
        purpose = Purpose()
    return Intent(
        tool=tool,
        name=path.replace("\\", "/").rstrip("/").rpartition("/")[2][:LONGEST_NAME],
        path=digest(path) if path else "",
        arguments=digest(tool, command, path, arguments) if command or path or arguments else "",
        purpose=purpose,
    )


def outcome_of(digest: Digester, intent: Intent, text: str | None, *, failed: bool) -> tuple[Call, bool]:
    """What to keep of the call, and whether it really failed. `text` is None where the output is not known."""
    output = Output(text or "")
    purpose = intent.purpose
    if failed and purpose.answers and _is_only_an_answer(output):
        failed = False
        checks = _judge(purpose.checks, output, status=None, heard=text is not None)
    else:
        checks = _judge(purpose.checks, output, status=failed, heard=text is not None)
    red = RED in checks.values()
    # A pipe can hide a failed request, but then its complaint comes last.
    complaint = output if failed or red else Output(output.text[-LAST_WORDS:])
    call = Call(
        tool=intent.tool,
        name=intent.name,
        path=intent.path,
        arguments=intent.arguments,
        output=digest(_comparable(intent, output)) if text is not None or failed else "",
        checks=checks,
        failure=digest(output.failure or intent.arguments) if red else "",
        waits=purpose.waits,
        writes=purpose.writes,
        outage=intent.tool not in ("read", "edit") and complaint.tells_of_an_outage,
    )
    return call, failed or red


def shows_a_red_check(intent: Intent, text: str) -> bool:
    """By its output alone, for a call whose status is not known."""
    return RED in _judge(intent.purpose.checks, Output(text), status=None, heard=True).values()


def _comparable(intent: Intent, output: Output) -> str:
    """A time or an address in a file is part of the file."""
    return output.text if intent.tool in ("read", "edit") else output.steady


def _is_only_an_answer(output: Output) -> bool:
    """`grep` with no match says nothing. With no such file, it complains."""
    complaints = ("No such file or directory", "command not found", "usage:", "Usage:", "regex parse error", "fatal:")
    return not any(complaint in output.text for complaint in complaints)


def _judge(checks: tuple[Check, ...], output: Output, *, status: bool | None, heard: bool) -> dict[str, str]:
    """`status` is whether the line failed, or None where that says nothing of the checks."""
    if not checks:
        return {}
    blamed = _blamed(checks, output, status)
    states = {}
    for position, check in enumerate(checks):
        if check in blamed:
            states[check.label] = RED
        elif blamed:
            led_to_it = check.proven_by_success and position < checks.index(blamed[0])
            cleared = check.label in outputs.SIGNS and output.shows(outputs.PASSED, check.label)
            states[check.label] = GREEN if led_to_it or cleared else UNKNOWN
        elif (status is False and check.proven_by_success) or _says_passed(check, output):
            states[check.label] = GREEN
        else:
            silent = heard and check.proven_by_silence and output.is_blank
            states[check.label] = GREEN if silent else UNKNOWN
    return states


def _says_passed(check: Check, output: Output) -> bool:
    if output.shows(outputs.PASSED) or output.shows(outputs.SUCCEEDED) or output.echoed_status == 0:
        return True
    return not runs_tests(check.label) and output.shows(outputs.BUILT)


def _blamed(checks: tuple[Check, ...], output: Output, status: bool | None) -> list[Check]:
    tests = [check for check in checks if runs_tests(check.label)]
    if output.shows(outputs.TESTS_FAILED):
        return [*_named_by(checks, output), *(tests or checks)[-1:]]
    last = checks[-1]
    succeeded = status is False and last.proven_by_success
    passing_tests_logged_it = succeeded and list(checks) == tests and output.shows(outputs.PASSED)
    if output.shows(outputs.BUILD_FAILED) and not passing_tests_logged_it:
        others = [check for check in checks if check not in tests and check.label not in outputs.SIGNS]
        return _named_by(checks, output) or list(others or tests or checks)[:1]
    if status and last.blamed_for_failure:
        return [last]
    if succeeded or _says_passed(last, output):
        return []
    if (status and last.proven_by_success) or output.echoed_status or output.shows(outputs.SOMETHING_WRONG):
        return [last]
    return []


def _named_by(checks: tuple[Check, ...], output: Output) -> list[Check]:
    return [
        check for check in checks if check.label in outputs.SIGNS and output.shows(outputs.BUILD_FAILED, check.label)
    ]
