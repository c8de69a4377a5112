"""Finding a V3 card's picture among its assets. Nothing is ever fetched from an address in a card."""

import base64
from typing import Any

from django.utils.translation import gettext as _

from dsh_web.core.documents import Unreadable
from lives.importing.archives import Archive

#: The first is how the specification spells it.
EMBEDDED = ("embeded://", "embedded://")


def assets_of(fields: dict[str, Any]) -> list[dict[str, Any]]:
    assets = fields.get("assets")
    return [each for each in assets if isinstance(each, dict)] if isinstance(assets, list) else []


def main_icon(fields: dict[str, Any]) -> dict[str, Any]:
    icons = [each for each in assets_of(fields) if each.get("type") == "icon"]
    named = [each for each in icons if each.get("name") == "main"]
    return next(iter(named or icons), {})


def is_in_the_file(asset: dict[str, Any]) -> bool:
    return str(asset.get("uri")).startswith((*EMBEDDED, "__asset:"))


def read_icon(fields: dict[str, Any], archive: Archive | None) -> bytes:
    """Empty if the card does not hold one."""
    uri = str(main_icon(fields).get("uri"))
    try:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        if archive and uri.startswith(EMBEDDED):
            return archive.read(uri.partition("://")[2])
    except (KeyError, ValueError):
        raise Unreadable(_("It is missing or damaged.")) from None
    return b""
