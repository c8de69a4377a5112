"""Memories in an exported card. They come back no more public than they were."""

from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from dsh_web.core.api import Time
from dsh_web.core.errors import Problem
from lives.memory import audiences, keeping
from lives.memory.models import Memory
from lives.models import Life


class CardMemory(BaseModel):
    text: str
    speaker: str = Field("", max_length=150)
    at: Time
    source: str = Field("note", max_length=200)
    pinned: bool = False
    #: Those of one thread are neighbours, in order.
    thread: int | None = None
    #: Whether every account and workspace may recall it.
    shared: bool = False


def memories_of(life: Life, account: User) -> list[dict[str, Any]]:
    """Those that the account sees on the life's memory page."""
    return [
        {
            "text": memory.text,
            "speaker": memory.speaker,
            "at": memory.at.isoformat(),
            "source": memory.source,
            "pinned": memory.pinned,
            "thread": memory.place // keeping.THREAD_LENGTH,
            "shared": memory.user_id is None and memory.consultation_id is None,
        }
        for memory in audiences.for_account(life, account.pk).order_by("place", "pk")
    ]


def bring_back(life: Life, listed: Any, account: User) -> str:
    """Stores all or none, and returns a sentence that says which."""
    try:
        given = TypeAdapter(list[CardMemory]).validate_python(listed)
        stored = keeping.store(life, [_threaded(each, account) for each in given])
    except ValidationError:
        return _("Its memories were left out. %(why)s") % {"why": _("They are damaged.")}
    except Problem as problem:
        return _("Its memories were left out. %(why)s") % {"why": problem}
    return _("Memories brought back: %(count)d.") % {"count": len(stored)}


def _threaded(given: CardMemory, account: User) -> tuple[str, Memory]:
    keeping.check_text(given.text)
    memory = Memory(**given.model_dump(exclude={"thread", "shared"}))
    if not given.shared:
        memory.user = account
    thread = "" if given.thread is None else f"card:{given.thread}"
    return thread, memory
