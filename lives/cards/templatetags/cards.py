from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html

from lives.cards.models import Avatar
from lives.cards.turns import greeting_number, greetings_on_offer
from lives.chat.models import Conversation

register = template.Library()


@register.simple_tag
def avatar(life_id: str | None, size: str = "medium") -> str:
    """The life's picture, or "" if it has none. `size` is medium or small."""
    digest = life_id and Avatar.objects.filter(life=life_id).values_list("digest", flat=True).first()
    if not digest:
        return ""
    return format_html('<img class="avatar {}" src="{}?v={}" alt="">', size, reverse("avatar", args=[life_id]), digest)


@register.inclusion_tag("cards/greeting_choice.html", takes_context=True)
def greeting_choice(context: template.Context, conversation: Conversation) -> dict[str, Any]:
    count = greetings_on_offer(conversation)
    if not count:
        return {}
    number = greeting_number(conversation)
    if number >= count:  # it has been deleted
        number = 0
    return {
        "conversation": conversation,
        "csrf_token": context.get("csrf_token"),
        "count": count,
        "shown": number + 1,
        "previous": (number - 1) % count,
        "next": (number + 1) % count,
    }
