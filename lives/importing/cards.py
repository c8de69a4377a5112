"""Character cards V1, V2 and V3, as JSON, inside a PNG or as CHARX."""

import base64
import hashlib
import logging
import re
import zlib
from typing import Any

from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.documents import Unreadable, load_json
from dsh_web.core.errors import Problem
from dsh_web.core.text import clip, one_line
from lives.cards import assets, macros, pictures, png
from lives.cards.contents import mapping, read_contents
from lives.cards.png import SIGNATURE
from lives.identity import IdentityTooLarge
from lives.importing.archives import Archive
from lives.importing.drafts import Draft, NotAPersona, draft, text
from lives.records import tidy_persona

logger = logging.getLogger(__name__)

#: Where an exported card holds what only this app reads.
EXTENSION = "dsh_web"
#: The text chunks that hold a card, the newest format first.
CARD_KEYS = ("ccv3", "chara")
MACRO = re.compile(r"(?P<char>\{\{char\}\}|<bot>|<char>)|(?P<user>\{\{user\}\}|<user>)|\{\{original\}\}", re.IGNORECASE)
#: What makes up the identity, in order, and under which heading. The creator's notes are for people.
PARTS = {
    "system_prompt": "",
    "description": "",
    "personality": "Personality: ",
    "scenario": "Scenario: ",
    "mes_example": "Example dialogue:\n",
    "post_history_instructions": "",
}


def from_json(data: bytes, stem: str) -> Draft:
    return _with_picture(_read(data, stem))


def from_charx(data: bytes, stem: str) -> Draft:
    archive = Archive(data)
    if "card.json" not in archive.names:
        raise Unreadable(_("This CHARX file has no card.json."))
    return _with_picture(_read(archive.read("card.json"), stem), archive=archive)


def from_png(data: bytes, stem: str) -> Draft:
    if not data.startswith(SIGNATURE):
        raise Unreadable(_("It is not a PNG file, whatever its name says. Cards saved as WebP or JPEG cannot be read."))
    chunks = png.text_chunks(data, CARD_KEYS)
    if not chunks:
        raise NotAPersona(_("This picture holds no character card."))
    newest_key = min((chunk.key for chunk in chunks), key=CARD_KEYS.index)
    first, *later = [chunk for chunk in chunks if chunk.key == newest_key]
    found = _read_chunk(first, stem)
    if later:  # release 0.1.0 read the last one
        try:
            found.earlier_readings |= _read_chunk(later[-1], stem).earlier_readings
        except Problem as problem:
            logger.info("A second card in the picture %r is passed over: %s", stem, problem)
    return _with_picture(found, picture=data)


def _read_chunk(chunk: png.TextChunk, stem: str) -> Draft:
    try:
        card = base64.b64decode(chunk.text() + b"==")  # some writers leave the padding out
    except (ValueError, zlib.error):
        raise Unreadable(_("The card inside this picture is damaged.")) from None
    return _read(card, stem)


def _read(data: bytes, stem: str) -> Draft:
    card = mapping(load_json(data))
    if text(card.get("spec")).startswith("chara_card") and isinstance(card.get("data"), dict):
        card = card["data"]
    elif not card.keys() & {"personality", "scenario", "first_mes", "mes_example"}:
        raise NotAPersona(_("It is not a character card."))
    return draft_of(card, stem, len(data))


def with_names(source: str, char: str) -> str:
    """The other macros stay."""
    names = {"char": char, "user": macros.USER, None: ""}
    size = len(source)
    for macro in MACRO.finditer(source):  # before they are expanded
        size += len(names[macro.lastgroup]) - len(macro[0])
        if size > len(source) + limits.IDENTITY_CHARS:
            raise IdentityTooLarge
    return MACRO.sub(lambda macro: names[macro.lastgroup], source).strip()


def draft_of(card: dict[str, Any], stem: str, size: int) -> Draft:
    """`size` is that of the card's JSON."""
    name = one_line(text(card.get("name"))) or stem
    char = clip(text(card.get("nickname")) or name, 100)
    filled = {key: with_names(text(card.get(key)), char) for key in (*PARTS, "first_mes")}
    parts = [heading + filled[key] for key, heading in PARTS.items() if filled[key]]
    if sum(map(len, parts)) > 2 * limits.IDENTITY_CHARS:  # too long even if half of it is comments
        raise IdentityTooLarge
    contents = read_contents(card, size)
    has_lore = any(entry.content.strip() for entry in contents.entries)
    persona = "\n\n".join([f"You are {char}.", *parts]) if parts or has_lore else ""
    ours = mapping(mapping(card.get("extensions")).get(EXTENSION))
    fields: dict[str, Any] = {
        "name": name,
        "description": clip(one_line(macros.expand(filled["description"], char, seed=name)), 200),
        "tags": card.get("tags"),
        "greeting": filled["first_mes"],
        **{key: ours[key] for key in ("id", "description", "category", "custom_category") if key in ours},
    }
    # The origin is taken before the other macros are replaced, so it is the one that release 0.1.0 stored.
    found = draft(fields, persona, stem)
    found.contents = contents
    found.earlier_readings = {found.origin: found.persona}
    found.persona = tidy_persona(macros.expand(found.persona, char, seed=name))
    description = text(card.get("description"))
    if len(parts) == 1 and ours.get("identity_digest") == _digest(description):  # an identity that was exported whole
        found.persona = tidy_persona(description)
    elif has_lore and not parts:
        found.is_only_lore = True
        found.origin = _digest(found.origin + contents.digest)
        found.earlier_readings = {}
    return found


def _digest(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()


def _with_picture(found: Draft, picture: bytes = b"", archive: Archive | None = None) -> Draft:
    """A picture that cannot be taken costs the card nothing else."""
    assert found.contents
    fields = found.contents.card.original
    try:
        if source := assets.read_icon(fields, archive) or picture:
            found.contents.picture = pictures.shrink(source)
    except Problem as problem:
        found.add_note(_("Its picture was left out. %(why)s") % {"why": problem})
    icon = assets.main_icon(fields)
    if lost := sum(assets.is_in_the_file(each) for each in assets.assets_of(fields) if each is not icon):
        found.add_note(_("Of its assets only the avatar is kept. Left out: %(count)d.") % {"count": lost})
    return found
