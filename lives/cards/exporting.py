"""A life as a V3 character card, in JSON, PNG or CHARX."""

import base64
import hashlib
import io
import json
import zipfile
from typing import Any

from django.utils import timezone

from dsh_web.core.errors import Problem
from lives.cards import assets, decorators
from lives.cards.contents import BOOK_SETTINGS, PLAIN_FIELDS, entry_name, mapping
from lives.cards.models import Card, LoreEntry, lines_of
from lives.cards.pictures import avatar_of
from lives.importing.cards import EXTENSION, PARTS, draft_of
from lives.models import Life

REQUIRED_TEXTS = (*PARTS, "first_mes", "creator_notes", "creator", "character_version")
ICON_PATH = "assets/icon/images/main.webp"
#: A PNG card of a life with no avatar is this plain picture.
BLANK_SIZE = (400, 600)
BLANK_COLOUR = "#4176e6"


def as_json(life: Life) -> bytes:
    picture = avatar_of(life)
    icon = _icon("data:image/webp;base64," + base64.b64encode(picture).decode(), "webp") if picture else None
    return _document(_fields(life, icon))


def as_png(life: Life) -> bytes:
    from PIL import Image
    from PIL.PngImagePlugin import PngInfo

    fields = _fields(life, _icon("ccdefault:", "png"))
    texts = PngInfo()
    texts.add_text("chara", base64.b64encode(_document(_for_v2(fields), version=2)).decode())
    texts.add_text("ccv3", base64.b64encode(_document(fields)).decode())
    avatar = avatar_of(life)
    picture = Image.open(io.BytesIO(avatar)) if avatar else Image.new("RGB", BLANK_SIZE, BLANK_COLOUR)
    file = io.BytesIO()
    picture.save(file, "PNG", pnginfo=texts)
    return file.getvalue()


def as_charx(life: Life) -> bytes:
    picture = avatar_of(life)
    icon = _icon(f"embeded://{ICON_PATH}", "webp") if picture else None
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("card.json", _document(_fields(life, icon)))
        if picture:
            archive.writestr(ICON_PATH, picture)
    return file.getvalue()


#: By the file's ending: what writes it, and its media type.
FORMATS = {"png": (as_png, "image/png"), "json": (as_json, "application/json"), "charx": (as_charx, "application/zip")}


def _document(fields: dict[str, Any], version: int = 3) -> bytes:
    card = {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0", "data": fields}
    return json.dumps(card, ensure_ascii=False).encode()


def _icon(uri: str, ending: str) -> dict[str, str]:
    return {"type": "icon", "uri": uri, "name": "main", "ext": ending}


def _fields(life: Life, icon: dict[str, str] | None) -> dict[str, Any]:
    card = Card.objects.filter(life=life).first() or Card()
    fields = dict(card.original)
    for name in REQUIRED_TEXTS:
        fields[name] = fields.get(name) or ""
    fields["name"] = life.name
    fields["tags"] = life.tags
    fields["alternate_greetings"] = card.greetings
    fields["modification_date"] = int(timezone.now().timestamp())
    fields["assets"] = _assets(card.original, icon)
    fields.setdefault("group_only_greetings", [])
    if card.pk and (card.original.get("character_book") or card.entries.exists()):
        fields["character_book"] = _book(card)
    ours = {name: getattr(life, name) for name in ("id", "description", "category", "custom_category")}
    identity = life.read_identity()
    persona, greeting = _as_imported(fields)
    if greeting != life.greeting:
        fields["first_mes"] = life.greeting
    if persona != identity:
        fields |= dict.fromkeys(PARTS, "")
        fields["description"] = identity
        ours["identity_digest"] = hashlib.sha256(identity.encode()).hexdigest()
    fields["extensions"] = mapping(fields.get("extensions")) | {EXTENSION: ours}
    return fields


def _as_imported(fields: dict[str, Any]) -> tuple[str | None, str | None]:
    """The identity and greeting that the fields give. While the life has these, the fields keep their macros."""
    try:
        draft = draft_of(fields | {"extensions": {}}, "", 0)
    except Problem:
        return None, None
    return draft.persona, draft.life.greeting


def _assets(original: dict[str, Any], icon: dict[str, str] | None) -> list[dict[str, Any]]:
    """Less those whose files were not kept."""
    former_icon = assets.main_icon(original)
    is_link = str(former_icon.get("uri")).startswith("http")
    kept = [each for each in assets.assets_of(original) if not assets.is_in_the_file(each)]
    if icon is None and is_link:
        return kept
    others = [each for each in kept if each is not former_icon]
    return [icon, *others] if icon else others


def _book(card: Card) -> dict[str, Any]:
    book: dict[str, Any] = {"extensions": {}, **mapping(card.original.get("character_book"))}
    for name in BOOK_SETTINGS:
        is_chosen = getattr(card, name) != Card._meta.get_field(name).get_default()  # type: ignore[union-attr]
        if is_chosen or name in book:
            book[name] = getattr(card, name)
    return book | {"entries": [_entry(entry) for entry in card.entries.order_by("pk")]}


def _entry(entry: LoreEntry) -> dict[str, Any]:
    fields = {"extensions": {}, **entry.unused, "keys": entry.key_list}
    fields |= {name: getattr(entry, name) for name in PLAIN_FIELDS if getattr(entry, name) is not None}
    if entry.name != entry_name(entry.unused):
        fields["name"] = entry.name
    if entry.secondary_keys or fields.get("selective"):
        fields["selective"] = True
        fields["secondary_keys"] = lines_of(entry.secondary_keys)
    return fields


def _for_v2(fields: dict[str, Any]) -> dict[str, Any]:
    """A V2 reader would send decorators to its model."""
    book = mapping(fields.get("character_book"))
    if not book:
        return fields
    entries = [entry | {"content": decorators.split(entry["content"])[1]} for entry in book["entries"]]
    return fields | {"character_book": book | {"entries": entries}}
