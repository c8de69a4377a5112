"""The diary's routes."""

from datetime import date
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.http import require_safe
from ninja import Query, Router
from pydantic import BaseModel, Field

from dsh_web.core.api import Page, answers, full_scope, refuse
from dsh_web.core.errors import Problem
from senses.workspace.watching import Directory
from voice.diary import find_entries
from voice.models import Entry, VoiceSettings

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


def describe(entry: Entry) -> dict[str, Any]:
    at = timezone.localtime(entry.at).isoformat()
    return {"id": entry.pk, "at": at, "line": entry.line or None, "raw": entry.raw, "state": entry.state}


@router.get("/voice", response=answers(Entries))
def list_entries(request: HttpRequest, query: Query[EntryQuery]) -> Any:
    """Newest first."""
    entries = find_entries(query.q)
    if query.day:
        entries = entries.filter(day=query.day)
    entries = entries.filter(mind=Directory().named(query.mind)) if query.mind else entries.real()
    return {"total": entries.count(), "entries": [describe(entry) for entry in entries[query.window]]}


@login_not_required
@require_safe
def last_three_days(request: HttpRequest) -> HttpResponse:
    """The plugin's own route. It takes a token or a signed-in browser."""
    try:
        if not request.user.is_authenticated:
            full_scope(request)
    except Problem as problem:
        return refuse(request, problem)
    days = [
        {
            "date": day,
            "entries": [
                {"time": entry.clock, "line": entry.line or None, "raw": entry.raw}
                for entry in find_entries().real().filter(day=day)
            ],
        }
        for day in Entry.objects.real().order_by("-day").values_list("day", flat=True).distinct()[:3]
    ]
    return JsonResponse({"label": VoiceSettings.load().label, "days": days}, json_dumps_params={"ensure_ascii": False})
