"""The routes that a harness uses: tools, events and the context note."""

from typing import Any

from django.http import HttpRequest, JsonResponse
from ninja import Router
from pydantic import BaseModel, Field, field_validator

from dsh_web import __version__
from dsh_web.core.api import agent_scope, answers
from dsh_web.core.tools import Caller, enabled_tools, find_tool
from dsh_web.harness.events import Event, Tally, check_batch, take_in
from dsh_web.harness.native import NativeBatch, take_in_native
from lives.mentions import mention_hint
from senses.note import give_note
from senses.workspaces import Directory

router = Router(auth=agent_scope, tags=["agent"])


class Pong(BaseModel):
    version: str


class ToolOut(BaseModel):
    name: str
    description: str
    parameters: dict[str, Any]


class Tools(BaseModel):
    tools: list[ToolOut]


class Place(BaseModel):
    cwd: str | None = Field(None, max_length=4096)
    mind: str | None = Field(None, max_length=80)


class ToolCall(Place):
    arguments: dict[str, Any] | None = None
    session: str | None = None


class ToolResult(BaseModel):
    result: dict[str, Any]


class Batch(BaseModel):
    events: list[Event]

    @field_validator("events", mode="before")
    @classmethod
    def _within_limit(cls, events: Any) -> Any:
        check_batch(events)
        return events


class Turn(Place):
    text: str | None = None
    harness: str | None = Field(None, max_length=50)
    native: Any = Field(None, description="What opens the turn: one native event, or a batch with its header")


class NoteOut(BaseModel):
    text: str


@router.get("/ping", response=answers(Pong))
def ping(request: HttpRequest) -> Any:
    """Checks a token, and does nothing else."""
    return {"version": __version__}


@router.get("/tools", response=answers(Tools))
def list_tools(request: HttpRequest) -> Any:
    return {"tools": [tool.describe() for tool in enabled_tools()]}


@router.post("/tools/{name}", response=answers(ToolResult))
def call_tool(request: HttpRequest, name: str, body: ToolCall) -> Any:
    result = find_tool(name).call(body.arguments or {}, Caller(body.cwd, body.mind))
    return JsonResponse({"result": result}, json_dumps_params={"ensure_ascii": False, "separators": (",", ":")})


@router.post("/events", response=answers(Tally))
def send_events(request: HttpRequest, body: Batch) -> Any:
    """Answers after the commit. A malformed event refuses its whole batch."""
    return take_in(body.events)


@router.post("/harness/{name}/events", response=answers(Tally))
def send_native_events(request: HttpRequest, name: str, body: NativeBatch) -> Any:
    """What the harness's reader cannot use is ignored."""
    return take_in_native(name, body)[0]


@router.post("/context", response=answers(NoteOut))
def context_note(request: HttpRequest, body: Turn) -> Any:
    """The note for this turn."""
    directory, text, cwd = Directory(), body.text, body.cwd
    if body.mind:
        directory.named(body.mind)  # refused before anything is stored
    if body.harness and isinstance(body.native, dict):
        header = body.native.get("header", body.native.get("session"))
        events = body.native.get("events", body.native.get("event", body.native))
        batch = NativeBatch(
            header={"cwd": cwd} | (header if isinstance(header, dict) else {}),
            events=events if isinstance(events, list) else [events],
        )
        messages = [event for event in take_in_native(body.harness, batch)[1] if event.kind == "message"]
        text = text or "\n".join(event.text or "" for event in messages)
        cwd = cwd or next((event.cwd for event in messages), None)
    return {"text": give_note(directory.reader(body.mind, cwd), directory.config, mention_hint(text or ""))}
