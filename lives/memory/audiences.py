"""Who may recall what."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from lives.memory.models import Memory
from lives.models import Life


@dataclass(frozen=True)
class Asker:
    """Where a consultation comes from. A life's page is neither a workspace nor a conversation."""

    mind_id: int | None = None
    conversation_id: int | None = None


NOWHERE = Asker()


def for_account(life: Life, user_id: int) -> QuerySet[Memory]:
    return Memory.objects.filter(Q(user=None) | Q(user=user_id), life=life)


def for_consultation(life: Life, asker: Asker) -> QuerySet[Memory]:
    """Never anything private, even when a chat asks: every account can read a consultation's answer."""
    allowed = Q(consultation=None)
    if asker.mind_id:
        allowed |= Q(mind=asker.mind_id)
    return Memory.objects.filter(allowed, life=life, user=None)
