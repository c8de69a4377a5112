from pathlib import Path
from typing import Any

from django import template
from django.forms import BoundField
from django.http import QueryDict
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from dsh_web.core.commands import command_line

register = template.Library()
register.simple_tag(command_line)


@register.simple_tag(takes_context=True)
def nav_link(context: Any, route: str, label: str) -> str:
    url = reverse(route)
    path = context["request"].path
    is_below = url != "/" and path.startswith(url)
    return _link(url, label, current=path == url or is_below)


@register.simple_tag(takes_context=True)
def tab_link(context: Any, route: str, label: str, *args: object) -> str:
    url = reverse(route, args=args)
    return _link(url, label, current=context.get("path", context["request"].path) == url)


def _link(url: str, label: str, *, current: bool) -> str:
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if current else "false", label)


@register.inclusion_tag("core/copyable.html")
def copyable(text: str) -> dict[str, str]:
    return {"text": text}


@register.inclusion_tag("core/field.html")
def field(bound: BoundField) -> dict[str, BoundField]:
    return {"field": bound}


@register.filter
def values_of(data: QueryDict, name: str) -> list[str]:
    return data.getlist(name)


@register.filter
def from_home(folder: str | None) -> str | None:
    """With ~ for the home folder, as a shell shows it."""
    if folder and Path.home() in Path(folder).parents:
        return str("~" / Path(folder).relative_to(Path.home()))
    return folder


@register.filter
def markdown(text: str) -> SafeString:
    from dsh_web.core.markdown import render  # slow to import, and most pages have none

    return render(text)
