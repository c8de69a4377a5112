"""The tools of one conversation, and running a model's call of one."""

from collections.abc import Callable
from typing import Any

from django.utils.translation import gettext as _

from dsh_web.core.errors import Problem
from dsh_web.core.llm.parts import Interrupted, ToolCall
from dsh_web.core.text import compact_json, parse_json
from dsh_web.core.tools import Caller, enabled_tools, find_tool
from lives.chat.files import ReadableFiles
from lives.chat.models import Conversation
from lives.memory.toolbox import memory_tools
from lives.models import Life

#: All that a life is offered besides its files. A new tool reaches a life only by being added here.
WITHOUT_A_WORKSPACE = ("list_digital_lives", "consult_digital_life", "consult_digital_life_category")


class Toolbox:
    def __init__(self, conversation: Conversation, give_up: Callable[[], bool]) -> None:
        tools = enabled_tools()
        if conversation.standalone or conversation.mind is None:
            tools = [tool for tool in tools if tool.name in WITHOUT_A_WORKSPACE]
        if conversation.standalone:
            tools += ReadableFiles(conversation).tools()
            tools += memory_tools(conversation.life, conversation)
        self.tools = {tool.name: tool for tool in tools}
        mind = conversation.mind.slug if conversation.mind else None
        self.caller = Caller(mind=mind, life=conversation.life_id, give_up=give_up, conversation=conversation.pk)

    def describe(self) -> list[dict[str, Any]]:
        return [tool.describe() for tool in self.tools.values()]

    def run(self, call: ToolCall) -> dict[str, Any]:
        """A mistake goes back to the model as the result, so that it can correct it."""
        arguments = _arguments(call)
        try:
            tool = find_tool(call.name, self.tools)
            if arguments is None:
                raise Problem(_("The arguments are not a JSON object."))
            result = tool.call(arguments, self.caller)
        except Interrupted:
            raise
        except Problem as problem:
            asked = call.name == "consult_digital_life" and problem.status in (409, 502) and arguments
            return refusal(str(problem)) | {"answers": [_failure(asked["id"], str(problem))] if asked else []}
        failures = [_failure(each["id"], each["error"]) for each in result.get("failed", [])]
        answers = [result] if "answer" in result else [*result.get("answers", []), *failures]
        return {"result": compact_json(result), "answers": answers}


def describe_call(call: ToolCall) -> dict[str, Any]:
    """Broken arguments are not kept: some servers fail on them in every later request."""
    return {
        "id": call.id,
        "name": call.name or "unnamed",
        "arguments": "{}" if _arguments(call) is None else call.arguments,
    }


def refusal(message: str) -> dict[str, Any]:
    return {"result": compact_json({"error": message}), "failed": True}


def _arguments(call: ToolCall) -> dict[str, Any] | None:
    try:
        arguments = parse_json(call.arguments)
    except ValueError:
        return None
    return arguments if isinstance(arguments, dict) else None


def _failure(life_id: str, error: str) -> dict[str, Any]:
    name = Life.objects.filter(pk=life_id).values_list("name", flat=True).first()
    return {"id": life_id, "name": name or life_id, "error": error}
