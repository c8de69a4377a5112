from typing import Any

from django import template

from dsh_web.harness import health
from senses.workspaces import Directory

register = template.Library()


@register.inclusion_tag("harness/banners.html")
def banners() -> dict[str, Any]:
    return {"warnings": health.warnings(Directory().default)}
