"""The routes for lives."""

from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _
from ninja import Query, Router, Status
from pydantic import BaseModel, Field

from dsh_web.core.api import Page, answers
from dsh_web.core.errors import Conflict, Problem
from lives.identity import IdentityError
from lives.models import Life
from lives.records import delete_life, save_life
from lives.search import containing, get_life, in_category

router = Router(tags=["digital lives"])


class LifeChanges(BaseModel):
    id: str | None = None
    name: str | None = None
    description: str | None = None
    category: str | None = None
    custom_category: str | None = None
    tags: list[str] | str | None = None
    persona: str | None = None
    agent: str | None = Field(None, description="Path of an Agent Markdown file on the host. It wins over `persona`")
    enabled: bool | None = None
    model: str | None = None
    moody: bool | None = Field(None, description="Whether its mood colours its answers")
    memory: bool | None = Field(None, description="Whether it remembers. Turning it on takes in the past")
    checks_in: bool | None = Field(None, description="Whether it may write first. It needs `memory`")
    greeting: str | None = Field(None, max_length=10_000)


class NewLife(LifeChanges):
    id: str
    name: str
    category: str


class LifeOut(BaseModel):
    id: str
    name: str
    description: str
    category: str
    custom_category: str
    tags: list[str]
    persona: str
    agent: str
    enabled: bool
    model: str
    moody: bool
    memory: bool = False
    checks_in: bool = False
    greeting: str
    error: str | None = Field(description="Why its identity cannot be read, if it cannot")
    warnings: list[str] = Field([], description="What this request gave that was not kept")


class Lives(BaseModel):
    total: int
    lives: list[LifeOut]


class LifeQuery(Page):
    q: str = Field("", max_length=200)
    category: str = Field("", max_length=100)


def describe(life: Life) -> dict[str, Any]:
    try:
        persona = life.read_identity()
        error = None
    except IdentityError as problem:
        persona = ""
        error = str(problem)
    stored = {name: getattr(life, name) for name in LifeOut.model_fields.keys() - {"persona", "error", "warnings"}}
    return stored | {"persona": "" if life.agent else persona, "error": error}


def apply(life: Life, changes: LifeChanges) -> Life:
    fields = changes.model_dump(exclude_unset=True, exclude={"persona", "id"})
    if "tags" in fields:
        tags = fields.pop("tags") or []
        fields["tag_text"] = tags if isinstance(tags, str) else ", ".join(tags)
    for name, value in fields.items():
        if name not in ("enabled", "moody", "memory", "checks_in") or value is not None:
            setattr(life, name, "" if value is None else value)
    if life.agent and changes.persona and "agent" not in fields:
        raise Conflict(_("Its Agent file is its sole identity. Clear `agent` to use a persona."))
    return save_life(life, changes.persona)


def save_and_describe(life: Life, changes: LifeChanges) -> dict[str, Any]:
    described = describe(apply(life, changes))
    if life.agent and changes.persona:
        described["warnings"] = [_("`persona` was not kept, because the Agent file is the sole identity.")]
    return described


@router.get("/lives", response=answers(Lives))
def list_lives(request: HttpRequest, query: Query[LifeQuery]) -> Any:
    lives = containing(Life.objects.all(), query.q)
    if query.category:
        lives = in_category(lives, query.category)
    return {"total": lives.count(), "lives": [describe(life) for life in lives[query.window]]}


@router.post("/lives", response=answers(LifeOut, 201))
def create_life(request: HttpRequest, body: NewLife) -> Any:
    return Status(201, save_and_describe(Life(id=body.id), body))


@router.get("/lives/{id}", response=answers(LifeOut))
def read_life(request: HttpRequest, id: str) -> Any:
    return describe(get_life(id))


@router.patch("/lives/{id}", response=answers(LifeOut))
def change_life(request: HttpRequest, id: str, body: LifeChanges) -> Any:
    life = get_life(id)
    if body.id not in (None, life.id):
        raise Problem(_("A life's ID cannot change. Create another life instead."))
    return save_and_describe(life, body)


@router.delete("/lives/{id}", response=answers(LifeOut))
def remove_life(request: HttpRequest, id: str) -> Any:
    """Answers with the life as it was."""
    life = get_life(id)
    described = describe(life)
    delete_life(life)
    return described
