from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from ninja import Query, Router
from pydantic import BaseModel

from dsh_web.core.api import Page, answers
from senses.notices.models import Notice

router = Router(tags=["senses"])


class NoticeOut(BaseModel):
    id: int
    at: str
    mind: str
    kind: str
    text: str
    read: bool


class Notices(BaseModel):
    total: int
    notices: list[NoticeOut]


def describe(notice: Notice) -> NoticeOut:
    at = timezone.localtime(notice.at).isoformat()
    return NoticeOut(id=notice.pk, at=at, mind=notice.mind.slug, kind=notice.kind, text=notice.text, read=notice.read)


@router.get("/notices", response=answers(Notices))
def list_notices(request: HttpRequest, query: Query[Page]) -> Any:
    """Newest first."""
    notices = Notice.objects.select_related("mind")
    return {"total": notices.count(), "notices": [describe(notice) for notice in notices[query.window]]}
