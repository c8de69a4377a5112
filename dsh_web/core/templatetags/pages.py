from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import format_html

from dsh_web.core.commands import command_line

register = template.Library()
register.simple_tag(command_line)


@register.simple_tag(takes_context=True)
def nav_link(context: Any, route: str, label: str) -> str:
    url, path = reverse(route), context["request"].path
    current = path == url if url == "/" else path.startswith(url)
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if current else "false", label)


@register.inclusion_tag("core/copyable.html")
def copyable(text: str) -> dict[str, str]:
    return {"text": text}
