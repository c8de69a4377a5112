"""The diary's routes."""

from datetime import date
from typing import Any

from django.db.models import Q
from django.http import HttpRequest
from ninja import Query, Router
from pydantic import BaseModel, Field

from dsh_web.core.api import Page, answers
from senses.workspaces import Directory
from voice.models import Entry

router = Router(tags=["inner voice"])


class EntryQuery(Page):
    day: date | None = None
    q: str = Field("", max_length=200)
    mind: str = ""


class EntryOut(BaseModel):
    id: int
    at: str
    line: str | None
    raw: str
    state: str


class Entries(BaseModel):
    total: int
    entries: list[EntryOut]


@router.get("/voice", response=answers(Entries))
def list_entries(request: HttpRequest, query: Query[EntryQuery]) -> Any:
    """Newest first."""
    entries = Entry.objects.filter(Q(raw__icontains=query.q) | Q(line__icontains=query.q)).order_by("-at", "-pk")
    if query.day:
        entries = entries.filter(day=query.day)
    if query.mind:
        entries = entries.filter(mind=Directory().named(query.mind))
    listed = [
        {"id": entry.pk, "at": entry.at.isoformat(), "line": entry.line or None, "raw": entry.raw, "state": entry.state}
        for entry in entries[query.window]
    ]
    return {"total": entries.count(), "entries": listed}
