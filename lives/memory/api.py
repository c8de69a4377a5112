"""The routes for a life's memories. A token sees what the owner's account does."""

from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from ninja import Query, Router, Status
from pydantic import BaseModel, Field

from dsh_web.core.api import Page, Time, answers
from dsh_web.core.errors import NotFound, TooLarge
from dsh_web.core.tokens import owner
from lives.memory import audiences, keeping
from lives.memory.models import Memory
from lives.memory.search import listing
from lives.search import get_life

router = Router(tags=["memories"])

MOST_AT_ONCE = 1000


class NewMemory(BaseModel):
    text: str
    speaker: str | None = Field(None, max_length=150)
    at: Time | None = None
    thread: str | int | None = Field(None, description="Those of one thread are neighbours, in order")
    source: str | None = Field(None, max_length=200)
    pinned: bool | None = None


class NewMemories(BaseModel):
    memories: list[NewMemory] = Field(description="At most 1,000")


class MemoryChanges(BaseModel):
    text: str | None = None
    speaker: str | None = Field(None, max_length=150)
    at: Time | None = None
    source: str | None = Field(None, max_length=200)
    pinned: bool | None = None


class MemoryOut(BaseModel):
    id: int
    text: str
    speaker: str
    at: datetime
    source: str
    pinned: bool


class Memories(BaseModel):
    total: int
    memories: list[MemoryOut]


class MemoryQuery(Page):
    q: str = Field("", max_length=2000, description="A search gives its best 1,000, best first")


def describe(memory: Memory) -> dict[str, Any]:
    return {name: getattr(memory, name) for name in MemoryOut.model_fields}


def _threaded(given: NewMemory) -> tuple[str, Memory]:
    keeping.check_text(given.text)
    memory = Memory(
        text=given.text,
        speaker=given.speaker or "",
        at=given.at or timezone.now(),
        source=given.source or "note",
        pinned=bool(given.pinned),
    )
    thread = "" if given.thread in (None, "") else f"given:{given.thread}"
    return thread, memory


def _get_memory(life_id: str, memory_id: int) -> Memory:
    if memory := audiences.for_account(get_life(life_id), owner().pk).filter(pk=memory_id).first():
        return memory
    raise NotFound(_("There is no such memory."))


@router.post("/lives/{id}/memories", response=answers(Memories, 201))
def add_memories(request: HttpRequest, id: str, body: NewMemories) -> Any:
    """All are stored, or none. Everyone who talks with the life or consults it may recall them."""
    life = get_life(id)
    if len(body.memories) > MOST_AT_ONCE:
        raise TooLarge(_("Send at most %(limit)s memories at once.") % {"limit": f"{MOST_AT_ONCE:,}"})
    stored = keeping.store(life, map(_threaded, body.memories))
    return Status(201, {"total": len(stored), "memories": [describe(memory) for memory in stored]})


@router.get("/lives/{id}/memories", response=answers(Memories))
def list_memories(request: HttpRequest, id: str, query: Query[MemoryQuery]) -> Any:
    life = get_life(id)
    found = listing(life, audiences.for_account(life, owner().pk), query.q)
    total = found.count() if isinstance(found, QuerySet) else len(found)
    return {"total": total, "memories": [describe(memory) for memory in found[query.window]]}


@router.patch("/lives/{id}/memories/{memory_id}", response=answers(MemoryOut))
def change_memory(request: HttpRequest, id: str, memory_id: int, body: MemoryChanges) -> Any:
    memory = _get_memory(id, memory_id)
    keeping.change(memory, **body.model_dump(exclude_none=True))
    return describe(memory)


@router.delete("/lives/{id}/memories/{memory_id}", response=answers(MemoryOut))
def remove_memory(request: HttpRequest, id: str, memory_id: int) -> Any:
    """Answers with the memory as it was."""
    memory = _get_memory(id, memory_id)
    described = describe(memory)
    memory.delete()
    return described
