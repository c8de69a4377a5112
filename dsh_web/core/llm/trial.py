"""Trying an endpoint with what the app will ask of it: a short answer, a tool call, and the step after that."""

import time
from dataclasses import dataclass

from django.utils.translation import gettext as _

from dsh_web.core.llm.client import complete
from dsh_web.core.llm.parts import ModelError, Prompt, Target
from dsh_web.core.llm.transport import Deadline
from dsh_web.core.text import clip, one_line

SECONDS = 60
TOOL = {"name": "get_time", "description": "The present time.", "parameters": {"type": "object", "properties": {}}}


@dataclass(frozen=True)
class Trial:
    answer: str
    seconds: float
    #: Empty if a tool call and its follow-up worked.
    tool_problem: str


def try_endpoint(target: Target) -> Trial:
    """Raises ModelError if it gives no answer at all."""
    started = time.monotonic()
    greeting = [{"role": "user", "content": _("Say hello in a few words.")}]
    reply = complete(target, Prompt(greeting, thinking=False, max_tokens=target.brief), Deadline(SECONDS), retry=False)
    if not reply.text.strip():
        raise ModelError(_("The model's answer was empty."))
    seconds = time.monotonic() - started
    try:
        problem = _tool_problem(target)
    except ModelError as error:
        problem = _("A tool call failed, so the chat may fail too: %(why)s") % {"why": error}
    return Trial(clip(one_line(reply.text), 200), seconds, problem)


def _tool_problem(target: Target) -> str:
    question = {"role": "user", "content": "What time is it? Call get_time to find out."}
    first = complete(target, Prompt([question], [TOOL]), Deadline(SECONDS), retry=False)
    if first.finish.without_tools:
        return _("This model takes no tools. In the chat it cannot read the senses or consult a life.")
    if not first.calls:
        return _("The model did not call the tool that it was asked to, so it may not use tools in the chat.")
    results = [{"role": "tool", "tool_call_id": call.id, "content": "12:00"} for call in first.calls]
    complete(target, Prompt([question, first.as_message(), *results], [TOOL]), Deadline(SECONDS), retry=False)
    return ""
