from typing import Any

from django import template
from django.db.models import F

from dsh_web.core.llm.targets import target_or_none
from dsh_web.core.models import Purpose
from dsh_web.core.pages import Request
from lives.chat.models import Conversation
from lives.models import Life

register = template.Library()


@register.inclusion_tag("chat/panel.html")
def chat_panel(request: Request) -> dict[str, Any]:
    """Lives that have been spoken to come first."""
    return {
        "request": request,
        "lives": Life.objects.filter(enabled=True).order_by(F("mind").desc(nulls_last=True), "id").only("name")[:5],
        "recent": Conversation.objects.filter(user=request.user)[:6],
    }


@register.simple_tag
def chat_has_model() -> bool:
    return target_or_none(Purpose.CHAT) is not None
