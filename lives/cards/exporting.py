"""A life as a V3 character card, in JSON, PNG or CHARX."""

import base64
import hashlib
import io
import json
import time
import zipfile
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.errors import Problem, TooLarge
from lives.cards import assets, decorators
from lives.cards.contents import BOOK_SETTINGS, EXTENSION
from lives.cards.entries import write_entry
from lives.cards.memories import memories_of
from lives.cards.models import Card
from lives.cards.pictures import avatar_of
from lives.cards.values import mapping, strings
from lives.importing.cards import BLANK_KEY, PARTS, character_note, draft_of
from lives.importing.drafts import text
from lives.models import Life

#: By the file's ending, its media type.
FORMATS = {"png": "image/png", "json": "application/json", "charx": "application/zip"}
REQUIRED_TEXTS = (*PARTS, "first_mes", "creator_notes", "creator", "character_version")
ICON_PATH = "assets/icon/images/main.webp"
#: A PNG card of a life with no avatar is this plain picture.
BLANK_SIZE = (400, 600)
BLANK_COLOUR = "#4176e6"
BACKFILL_NOTE = "This is a V3 character card that was loaded as V2. An application that reads V3 will use all of it."


def as_card(life: Life, ending: str, *, memories_for: User | None = None, date: int | None = None) -> bytes:
    """It holds memories only for an account that asks, and then those that it may see. `date` is a Unix time."""
    fields = _fields(life)
    fields["modification_date"] = int(time.time()) if date is None else date
    if memories_for:
        fields["extensions"][EXTENSION]["memories"] = memories_of(life, memories_for)
    write = {"png": _png, "json": _json, "charx": _charx}[ending]
    file = write(fields, avatar_of(life))
    if memories_for and max(len(file), len(_document(fields))) > limits.UPLOAD_BYTES:
        message = _("With its memories, the card of @%(id)s would be too large to import. A backup holds them all.")
        raise TooLarge(message % {"id": life.id})
    return file


def _json(fields: dict[str, Any], avatar: bytes) -> bytes:
    uri = "data:image/webp;base64," + base64.b64encode(avatar).decode()
    return _document(_with_icon(fields, uri if avatar else "", "webp"))


def _png(fields: dict[str, Any], avatar: bytes) -> bytes:
    from PIL import Image
    from PIL.PngImagePlugin import PngInfo

    fields = _with_icon(fields, "ccdefault:" if avatar else "", "png")
    texts = PngInfo()
    texts.add_text("chara", base64.b64encode(_document(_for_v2(fields), version=2)).decode())
    texts.add_text("ccv3", base64.b64encode(_document(fields)).decode())
    if not avatar:
        texts.add_text(BLANK_KEY, "true")
    picture = Image.open(io.BytesIO(avatar)) if avatar else Image.new("RGB", BLANK_SIZE, BLANK_COLOUR)
    file = io.BytesIO()
    picture.save(file, "PNG", pnginfo=texts)
    return file.getvalue()


def _charx(fields: dict[str, Any], avatar: bytes) -> bytes:
    members = {"card.json": _document(_with_icon(fields, f"embeded://{ICON_PATH}" if avatar else "", "webp"))}
    if avatar:
        members[ICON_PATH] = avatar
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)  # with no time of its own
    return file.getvalue()


def _document(fields: dict[str, Any], version: int = 3) -> bytes:
    card = {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0", "data": fields}
    return json.dumps(card, ensure_ascii=False).encode()


def _fields(life: Life) -> dict[str, Any]:
    card = Card.objects.filter(life=life).first() or Card()
    fields = dict(card.original)
    for name in REQUIRED_TEXTS:
        if not isinstance(fields.get(name), str):
            fields[name] = text(fields.get(name))
    fields["name"] = life.name
    fields["tags"] = life.tags
    fields["alternate_greetings"] = card.greetings
    fields["group_only_greetings"] = strings(fields.get("group_only_greetings"))
    fields["extensions"] = dict(mapping(fields.get("extensions")))
    if not card.digest:  # it was made here
        fields["creation_date"] = int(life.created_at.timestamp())
    fields.pop("character_book", None)
    if card.pk and (card.original.get("character_book") or card.entries.exists()):
        fields["character_book"] = _book(card)
    ours = {name: getattr(life, name) for name in ("id", "description", "category", "custom_category")}
    identity = life.read_identity()
    persona, greeting = _as_imported(fields)
    if greeting != life.greeting:
        fields["first_mes"] = life.greeting
    if persona != identity:
        fields |= dict.fromkeys(PARTS, "")
        if character_note(fields):
            fields["extensions"]["depth_prompt"] = fields["extensions"]["depth_prompt"] | {"prompt": ""}
        fields["description"] = identity
        ours["identity_digest"] = hashlib.sha256(identity.encode()).hexdigest()
    fields["extensions"][EXTENSION] = ours
    return fields


def _as_imported(fields: dict[str, Any]) -> tuple[str | None, str | None]:
    """The identity and greeting that the fields give. While the life has these, the fields keep their macros."""
    try:
        draft = draft_of(fields, "", 0)
    except Problem:
        return None, None
    return draft.persona, draft.life.greeting


def _with_icon(fields: dict[str, Any], uri: str, ending: str) -> dict[str, Any]:
    """Less the assets whose files were not kept. With no `uri`, the life has no avatar."""
    former_icon = assets.main_icon(fields)
    kept = []
    for asset in assets.assets_of(fields):
        is_replaced = asset is former_icon and str(asset.get("uri")).startswith(("data:", "ccdefault:"))
        if not (is_replaced or assets.path_of(asset)):
            kept.append(asset | {"name": "former"} if uri and asset is former_icon else asset)
    if uri:
        kept.insert(0, {"type": "icon", "uri": uri, "name": "main", "ext": ending})
    return fields | {"assets": kept}


def _book(card: Card) -> dict[str, Any]:
    book = dict(mapping(card.original.get("character_book")))
    book["extensions"] = mapping(book.get("extensions"))
    for name in BOOK_SETTINGS:
        is_chosen = getattr(card, name) != Card._meta.get_field(name).get_default()  # type: ignore[union-attr]
        if is_chosen or name in book:
            book[name] = getattr(card, name)
    if card.token_budget is None:
        book.pop("token_budget", None)
    return book | {"entries": [write_entry(entry) for entry in card.entries.order_by("pk")]}


def _for_v2(fields: dict[str, Any]) -> dict[str, Any]:
    """A V2 reader would send decorators to its model, and has no use for memories."""
    older = dict(fields)
    older["extensions"] = {name: value for name, value in fields["extensions"].items() if name != EXTENSION}
    older["creator_notes"] = f"{fields['creator_notes']}\n\n{BACKFILL_NOTE}".strip()
    if book := fields.get("character_book"):
        entries = [entry | {"content": decorators.split(entry["content"])[1]} for entry in book["entries"]]
        older["character_book"] = book | {"entries": entries}
    return older
