from django import template
from django.urls import reverse
from django.utils.html import format_html

from lives.cards.models import Avatar

register = template.Library()


@register.simple_tag
def avatar(life_id: str | None, size: str = "medium") -> str:
    """The life's picture, or "" if it has none. `size` is medium or small."""
    digest = life_id and Avatar.objects.filter(life=life_id).values_list("digest", flat=True).first()
    if not digest:
        return ""
    return format_html('<img class="avatar {}" src="{}?v={}" alt="">', size, reverse("avatar", args=[life_id]), digest)
