"""Finding a V3 card's picture among its assets. Nothing is ever fetched from an address in a card."""

import base64
import zlib
from collections.abc import Callable, Iterable
from typing import Any

from django.utils.translation import gettext as _

from dsh_web.core.documents import Unreadable

#: The first is how the specification spells it.
EMBEDDED = ("embeded://", "embedded://", "__asset:")


def assets_of(fields: dict[str, Any]) -> list[dict[str, Any]]:
    assets = fields.get("assets")
    return [each for each in assets if isinstance(each, dict)] if isinstance(assets, list) else []


def main_icon(fields: dict[str, Any]) -> dict[str, Any]:
    icons = [each for each in assets_of(fields) if each.get("type") == "icon"]
    named = [each for each in icons if each.get("name") == "main"]
    return next(iter(named or icons), {})


def path_of(asset: dict[str, Any]) -> str:
    """Empty unless it is in the card's own file."""
    uri = str(asset.get("uri"))
    return next((uri.removeprefix(prefix) for prefix in EMBEDDED if uri.startswith(prefix)), "")


def is_link(asset: dict[str, Any]) -> bool:
    return str(asset.get("uri")).startswith("http")


def paths_besides_icon(fields: dict[str, Any], files: Iterable[str]) -> set[str]:
    """Of the assets that the card lists, and the `files` that came with it."""
    return {*files, *map(path_of, assets_of(fields))} - {"", path_of(main_icon(fields))}


def read_icon(fields: dict[str, Any], read_file: Callable[[str], bytes] | None, default: bytes) -> bytes:
    """Empty if the card has none. `default` is the picture that holds the card."""
    icon = main_icon(fields)
    uri = str(icon.get("uri"))
    try:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        if read_file and path_of(icon):
            return read_file(path_of(icon))
    except (KeyError, ValueError, zlib.error):
        if not default:
            raise Unreadable(_("It is missing or damaged.")) from None
    if default:
        return default
    if is_link(icon):
        raise Unreadable(_("The card gives only its address, and nothing is fetched."))
    if path_of(icon):
        raise Unreadable(_("It is missing or damaged."))
    return b""
