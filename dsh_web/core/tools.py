"""The tool registry. An app declares its tools in its `tools` module; the API, MCP, bridge and chat read them here."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.core import exceptions
from django.utils.translation import gettext as _
from pydantic import BaseModel, ConfigDict, ValidationError

from dsh_web.core.errors import NotFound, Problem, explain, from_validation
from dsh_web.core.text import clip


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class Caller:
    cwd: str | None = None
    mind: str | None = None
    #: A tool that may take long asks this now and then.
    give_up: Callable[[], bool] = lambda: False
    #: The digital life that is calling, which cannot consult itself.
    life: str | None = None
    #: The chat that the call is made in.
    conversation: int | None = None


@dataclass(frozen=True)
class Tool(Generic[A]):
    name: str
    description: str
    arguments: type[A]
    run: Callable[[A, Caller], dict[str, Any]]
    read_only: bool = True
    #: Decides whether the tool is listed. `run` itself refuses while it is off.
    enabled: Callable[[], bool] = lambda: True
    #: It reads or changes the mind of the caller's workspace.
    about_a_mind: bool = False

    def describe(self) -> dict[str, Any]:
        schema = self.arguments.model_json_schema()
        schema.pop("title")
        for field in schema["properties"].values():  # a model pays for every token of this
            field.pop("title", None)
            field.pop("default", None)
            field.update(field.pop("anyOf", [{}])[0])
        return {"name": self.name, "description": self.description, "parameters": schema}

    def call(self, arguments: Any, caller: Caller) -> dict[str, Any]:
        try:
            checked = self.arguments.model_validate(arguments)
        except ValidationError as error:
            raise Problem(
                _("Wrong arguments for %(tool)s: %(why)s") % {"tool": self.name, "why": explain(error.errors())}
            ) from None
        try:
            return self.run(checked, caller)
        except exceptions.ValidationError as error:
            raise from_validation(error) from None


REGISTRY: dict[str, Tool[Any]] = {}


def register(tool: Tool[Any]) -> None:
    REGISTRY[tool.name] = tool


def enabled_tools() -> list[Tool[Any]]:
    """Always in the same order, so that a model's prompt cache holds."""
    return [tool for _name, tool in sorted(REGISTRY.items()) if tool.enabled()]


def find_tool(name: str, among: dict[str, Tool[Any]] = REGISTRY) -> Tool[Any]:
    if name not in among:
        near = ", ".join(difflib.get_close_matches(name[:100], among, cutoff=0))
        raise NotFound(
            _("There is no tool named “%(name)s”. The nearest are: %(near)s.") % {"name": clip(name, 100), "near": near}
        )
    return among[name]
