from typing import Any

from django import template

from dsh_web.core.llm.targets import target_or_none
from dsh_web.core.models import Purpose
from dsh_web.core.pages import Request
from lives.chat.models import Conversation
from lives.models import Life

LIVES = 5

register = template.Library()


@register.inclusion_tag("chat/panel.html")
def chat_panel(request: Request, path: str = "") -> dict[str, Any]:
    """The lives that this user has talked with come first, then those that they wrote themselves."""
    own = Conversation.objects.filter(user=request.user)
    talked_with = list(dict.fromkeys(own.filter(life__enabled=True).values_list("life", flat=True)[:50]))[:LIVES]
    enabled = Life.objects.filter(enabled=True).only("name")
    lives = sorted(enabled.filter(pk__in=talked_with), key=lambda life: talked_with.index(life.pk))
    lives += enabled.exclude(pk__in=talked_with).order_by("origin", "id")[: LIVES - len(lives)]
    return {"request": request, "path": path or request.path, "lives": lives, "recent": own.select_related("life")[:6]}


@register.simple_tag
def chat_has_model() -> bool:
    return target_or_none(Purpose.CHAT) is not None
