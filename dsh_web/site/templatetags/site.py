from typing import Any

from django import template

from dsh_web.site import health
from senses.workspace.watching import Directory

register = template.Library()


@register.inclusion_tag("site/banners.html")
def banners() -> dict[str, Any]:
    return {"warnings": health.warnings(Directory().default)}
