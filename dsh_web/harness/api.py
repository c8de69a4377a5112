"""The routes that a harness uses: tools, events and the context note."""

from collections import defaultdict
from dataclasses import asdict, replace
from typing import Any

from django.http import HttpRequest, JsonResponse
from ninja import Router
from pydantic import BaseModel, Field, field_validator

from dsh_web import __version__
from dsh_web.core.api import agent_scope, answers
from dsh_web.core.tools import Caller, enabled_tools, find_tool
from dsh_web.core.traffic import caller_has_gone
from dsh_web.harness.events import Event, NudgeOut, Tally, check_batch, take_in
from dsh_web.harness.native import NativeBatch, read_and_take_in, reader_for, working_folder
from dsh_web.harness.nudging import nudge_for_note, nudges_for
from lives.mentions import mention_hint
from senses.notices.speaking import claim_for_terminal
from senses.wording.note import give_note
from senses.workspace.watching import Directory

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
    session: str | None = Field(None, max_length=255, description="Its nudge, if one is owed, comes in the note")
    harness: str | None = Field(None, max_length=50)
    native: Any = Field(None, description="What opens the turn: one native event, or a batch with its header")
    notices: bool = Field(False, description="Also give fresh `notices`, once each, for Claude Code to show")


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
    result = find_tool(name).call(body.arguments or {}, Caller(body.cwd, body.mind, caller_has_gone(request)))
    return JsonResponse({"result": result}, json_dumps_params={"ensure_ascii": False, "separators": (",", ":")})


@router.post("/events", response=answers(Tally))
def send_events(request: HttpRequest, body: Batch) -> Any:
    """Answers after the commit. A malformed event refuses its whole batch."""
    tally = take_in(body.events)
    directory = Directory()
    sessions = defaultdict(set)
    for event in body.events:
        if event.session and (mind := directory.owner(event.mind, event.cwd)):
            sessions[mind].add(event.session)
    return _receipt(tally, [each for mind in sessions for each in nudges_for(mind, directory.config, sessions[mind])])


@router.post("/harness/{name}/events", response=answers(Tally))
def send_native_events(request: HttpRequest, name: str, body: NativeBatch) -> Any:
    """What the harness's reader cannot use is ignored."""
    reader = reader_for(name, body)
    tally, events = read_and_take_in(reader, body)
    directory = Directory()
    nudges = []
    if reader.can_nudge and reader.session and (mind := directory.owner(None, working_folder(reader, events))):
        nudges = nudges_for(mind, directory.config, [reader.session], reader.agent, name)
    return _receipt(tally, nudges, **_notices(name, body.notices))


def _notices(harness: str | None, wanted: bool) -> dict[str, list[str]]:
    """For the person to see. Only a hook that asks for them can show them."""
    notices = claim_for_terminal() if wanted and harness == "claude-code" else []
    return {"notices": notices} if notices else {}


def _receipt(tally: Tally, nudges: list[NudgeOut], **more: list[str]) -> JsonResponse:
    answer = asdict(replace(tally, nudges=nudges)) | more
    if not nudges:
        del answer["nudges"]
    return JsonResponse(answer, json_dumps_params={"ensure_ascii": False})


@router.post("/context", response=answers(NoteOut))
def context_note(request: HttpRequest, body: Turn) -> Any:
    """The note for this turn."""
    directory = Directory()
    if body.mind:
        directory.named(body.mind)  # refused before anything is stored
    if body.harness and isinstance(body.native, dict):
        _read_opening(body, body.harness)
    mind = directory.reader(body.mind, body.cwd)
    nudge = nudge_for_note(mind, directory.config, body.session or "")
    note = give_note(mind, directory.config, mention_hint(body.text or ""), nudge)
    return JsonResponse(
        {"text": note, **_notices(body.harness, body.notices)}, json_dumps_params={"ensure_ascii": False}
    )


def _read_opening(turn: Turn, harness: str) -> None:
    """Take in what opens the turn, and fill in from it what the request left out."""
    header = turn.native.get("header", turn.native.get("session"))
    natives = turn.native.get("events", turn.native.get("event", turn.native))
    batch = NativeBatch(
        header={"cwd": turn.cwd} | (header if isinstance(header, dict) else {}),
        events=natives if isinstance(natives, list) else [natives],
    )
    reader = reader_for(harness, batch)
    _tally, events = read_and_take_in(reader, batch)
    turn.text = turn.text or "\n".join(event.text or "" for event in events if event.kind == "message")
    turn.cwd = turn.cwd or working_folder(reader, events)
    turn.session = turn.session or (None if reader.agent else reader.session)
