"""The routes for minds, their senses and the simulator."""

from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from ninja import Query, Router, Status
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from dsh_web.core import limits
from dsh_web.core.api import Page, Time, answers
from dsh_web.core.errors import TooLarge
from senses.basics import paths
from senses.basics.validators import validate_time_zone
from senses.engine.state import Stimulus
from senses.engine.stuck import Rule
from senses.engine.temperament import Signed, Unit
from senses.history.intake import heard_in
from senses.history.minds import save_mind
from senses.history.snapshot import look
from senses.models import Mind, SenseSettings, Session, temperament_named
from senses.perception.hearing import Heard
from senses.wording.readings import iso, read_all
from senses.wording.simulation import Simulation
from senses.workspace.watching import Directory

router = Router(tags=["senses"])

EventKind = Literal[
    "message", "praise", "rebuke", "confirmed", "setback", "trouble", "tool_ok", "tool_failed",
    "turn_done", "turn_stopped", "turn_failed", "activity", "reasoning",
]  # fmt: skip
Minute = Annotated[float, Field(ge=0, le=10**9)]


class Happening(BaseModel):
    """What a live event and a simulated one share."""

    kind: EventKind
    level: Unit | None = None

    @model_validator(mode="after")
    def _activity_has_a_level(self) -> "Happening":
        if self.kind == "activity" and self.level is None:
            raise ValueError("an activity event needs a level from 0 to 1")
        return self


class NewMind(BaseModel):
    slug: str
    workspace: str | None = None
    remote: bool = False
    temperament: str | None = None
    timezone: str | None = None


class MindOut(BaseModel):
    slug: str
    workspace: str | None
    remote: bool
    temperament: str
    timezone: str
    default: bool
    paused: bool
    role: str
    created_at: str


class Minds(BaseModel):
    total: int
    minds: list[MindOut]


class SenseState(BaseModel):
    sense: str
    active: bool
    last_read: str
    reading: dict[str, Any]
    baseline: dict[str, Any]
    drift: float
    notes: str


class When(BaseModel):
    at: Time | None = None


class Start(BaseModel):
    model_config = ConfigDict(extra="forbid")

    valence: Signed | None = None
    arousal: Unit | None = None
    dominance: Unit | None = None
    connection: Unit | None = None
    stimulation: Unit | None = None
    resolution: Unit | None = None


class SimulatedEvent(Happening):
    minute: Minute


class SimulationIn(BaseModel):
    temperament: str | None = Field(None, max_length=50)
    timezone: str | None = Field(None, max_length=64)
    begins: Time | None = Field(None, alias="from")
    start: Start | None = None
    idle_minutes: Annotated[float, Field(ge=0, le=10**7)] | None = None
    minutes: Minute
    step: float = Field(30.0, ge=0.001, le=10**9)
    events: list[SimulatedEvent] = Field([], fail_fast=True)

    @field_validator("events", mode="before")
    @classmethod
    def _within_limit(cls, events: Any) -> Any:
        if isinstance(events, list) and len(events) > limits.SIMULATION_EVENTS:
            raise _too_long()
        return events


class Row(BaseModel):
    minute: int | float
    senses: dict[str, SenseState]


class Rows(BaseModel):
    rows: list[Row]


class Texts(BaseModel):
    texts: list[str]

    @field_validator("texts", mode="before")
    @classmethod
    def _within_limit(cls, texts: Any) -> Any:
        if isinstance(texts, list) and len(texts) > limits.HEARD_TEXTS:
            raise TooLarge(_("At most %(limit)s texts are heard at once.") % {"limit": f"{limits.HEARD_TEXTS:,}"})
        return texts


class Hearing(BaseModel):
    heard: list[Heard]


class CheckOut(BaseModel):
    label: str
    state: Literal["red", "green"]


class EpisodeOut(BaseModel):
    rule: Rule
    since: str
    until: str | None


class SessionOut(BaseModel):
    session: str
    harness: str
    started_at: str
    last_at: str
    messages: int
    tool_calls: int
    failures: int
    turns: int
    checks: list[CheckOut]
    episodes: list[EpisodeOut]


class Sessions(BaseModel):
    total: int
    sessions: list[SessionOut]


def _too_long() -> TooLarge:
    most = {"days": limits.SIMULATION_DAYS, "rows": limits.SIMULATION_ROWS, "events": limits.SIMULATION_EVENTS}
    message = _("A simulation is limited to %(days)s days, %(rows)s rows and %(events)s events.")
    return TooLarge(message % {name: f"{number:,}" for name, number in most.items()})


def describe(mind: Mind, default: Mind) -> dict[str, Any]:
    plain = {name: getattr(mind, name) for name in ("slug", "workspace", "remote", "temperament", "paused", "role")}
    return plain | {"timezone": mind.zone.key, "default": mind == default, "created_at": mind.created_at.isoformat()}


@router.get("/minds", response=answers(Minds))
def list_minds(request: HttpRequest, page: Query[Page]) -> Any:
    default = Directory().default
    minds = Mind.objects.listed().order_by("pk")
    return {"total": minds.count(), "minds": [describe(mind, default) for mind in minds[page.window]]}


@router.post("/minds", response=answers(MindOut, 201))
def create_mind(request: HttpRequest, body: NewMind) -> Any:
    fields = body.model_dump(exclude_none=True)
    once_a_fallback = Mind.objects.filter(workspace=paths.real(body.workspace or ""), fallback=True, default_in=None)
    mind = (body.workspace and once_a_fallback.first()) or Mind()
    for name, value in (fields | {"fallback": False}).items():
        setattr(mind, name, value)
    return Status(201, describe(save_mind(mind), Directory().default))


@router.get("/minds/{slug}/senses", response=answers(dict[str, SenseState]))
def read_senses(request: HttpRequest, slug: str, when: Query[When]) -> Any:
    """All ten senses, now or at that time. Reading changes nothing."""
    directory = Directory()
    return read_all(look(directory.named(slug), when.at, directory.config.disabled))


@router.get("/minds/{slug}/sessions", response=answers(Sessions))
def list_sessions(request: HttpRequest, slug: str, page: Query[Page]) -> Any:
    """Newest first."""
    sessions = Directory().named(slug).listed_sessions()
    return {"total": sessions.count(), "sessions": [_describe_session(session) for session in sessions[page.window]]}


def _describe_session(session: Session) -> dict[str, Any]:
    work = session.work
    episodes = [
        {"rule": episode.rule, "since": iso(episode.since), "until": episode.until and iso(episode.until)}
        for episode in work.stuck.episodes_by(timezone.now().timestamp())
    ]
    return {
        "session": session.key,
        "harness": session.harness,
        "started_at": iso(session.started_at.timestamp()),
        "last_at": iso(session.last_at.timestamp()),
        "messages": work.messages,
        "tool_calls": work.tool_calls,
        "failures": work.failures,
        "turns": work.turns,
        "checks": [{"label": label, "state": state} for label, state in sorted(work.checks.items())],
        "episodes": episodes,
    }


@router.post("/hear", response=answers(Hearing))
def hear(request: HttpRequest, body: Texts) -> Any:
    """What each text says of the work. Nothing is stored."""
    config = SenseSettings.load()
    return {"heard": [heard_in(text, config) for text in body.texts]}


@router.post("/simulate", response=answers(Rows))
def simulate(request: HttpRequest, body: SimulationIn) -> Any:
    """Run the model over these events. Nothing is stored."""
    rows = int(round(body.minutes / body.step, 9)) + 1
    if body.minutes > limits.SIMULATION_DAYS * 1440 or rows > limits.SIMULATION_ROWS:
        raise _too_long()
    validate_time_zone(zone := body.timezone or settings.TIME_ZONE)
    begins = (body.begins or timezone.now()).timestamp()
    stimuli = []
    for event in body.events:
        at = begins + event.minute * 60
        changed_at = at if event.level else None
        stimuli.append(Stimulus(at, event.kind, level=event.level or 0, since=changed_at))
    start = body.start.model_dump(exclude_none=True) if body.start else {}
    temperament = temperament_named(body.temperament or "default")
    simulation = Simulation(temperament, ZoneInfo(zone), begins, stimuli, start, body.idle_minutes)
    minutes = [row * (int(body.step) if body.step.is_integer() else body.step) for row in range(rows)]
    sights = simulation.sights(minutes)
    return {
        "rows": [
            {"minute": minute, "senses": read_all(snapshot)} for minute, snapshot in zip(minutes, sights, strict=True)
        ]
    }
