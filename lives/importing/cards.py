"""Character cards V1, V2 and V3, as JSON, inside a PNG or as CHARX."""

import base64
import hashlib
import io
import logging
import re
import zipfile
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.documents import Unreadable, load_json
from dsh_web.core.errors import Problem
from dsh_web.core.text import clip, one_line
from lives.cards import assets, macros, omissions, pictures, png
from lives.cards.contents import EXTENSION, book_in, read_contents
from lives.cards.png import SIGNATURE
from lives.cards.values import mapping
from lives.identity import IdentityTooLarge
from lives.importing.archives import Archive
from lives.importing.drafts import GREETING_CHARS, Draft, NotAPersona, draft, text
from lives.records import tidy_persona

logger = logging.getLogger(__name__)

#: The text chunks that hold a card, the newest format first.
CARD_KEYS = ("ccv3", "chara")
#: A text chunk with this key marks the plain picture that is exported for a life with no avatar.
BLANK_KEY = "dsh-web-blank"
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
    # RisuAI's x_meta holds only what its pictures' own headers said.
    others = [name for name in archive.names if name != "card.json" and not name.startswith("x_meta/")]
    return _with_picture(_read(archive.read("card.json"), stem), archive.read, others)


def from_jpeg(data: bytes, stem: str) -> Draft:
    """RisuAI can put a picture in front of a CHARX file."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        raise NotAPersona(_("This picture holds no character card."))
    return from_charx(data, stem)


def from_png(data: bytes, stem: str) -> Draft:
    if not data.startswith(SIGNATURE):
        raise Unreadable(_("It is not a PNG file, whatever its name says. Cards saved as WebP or JPEG cannot be read."))
    marked = png.text_chunks(data, (*CARD_KEYS, BLANK_KEY))
    chunks = [chunk for chunk in marked if chunk.key != BLANK_KEY]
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
    is_blank = len(marked) > len(chunks)
    return _with_picture(found, partial(_png_asset, data), default=b"" if is_blank else data)


def _png_asset(data: bytes, path: str) -> bytes:
    chunks = png.text_chunks(data, (f"chara-ext-asset_:{path}".lower(), f"chara-ext-asset_{path}".lower()))
    if not chunks:
        raise KeyError(path)
    return base64.b64decode(chunks[0].text())


def _read_chunk(chunk: png.TextChunk, stem: str) -> Draft:
    try:
        card = base64.b64decode(chunk.text() + b"==")  # some writers leave the padding out
    except (ValueError, zlib.error):
        raise Unreadable(_("The card inside this picture is damaged.")) from None
    return _read(card, stem)


def _read(data: bytes, stem: str) -> Draft:
    card = mapping(load_json(data))
    version = text(card.get("spec_version"))
    if text(card.get("spec")).startswith("chara_card") and isinstance(card.get("data"), dict):
        card = card["data"]
    elif not card.keys() & {"personality", "scenario", "first_mes", "mes_example"}:
        if book_in(card):
            raise NotAPersona(_("It is a lorebook. Add it on a life's Character card page."))
        raise NotAPersona(_("It is not a character card."))
    found = draft_of(card, stem, len(data))
    assert found.contents
    for sentence in omissions.of_card(found.contents, version):
        found.add_note(sentence)
    return found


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
    if ours.get("description") == name:  # in Agent Markdown, that stands for none
        found.life.description = found.life.name
    found.contents = contents
    found.earlier_readings = {found.origin: found.persona}
    found.persona = tidy_persona(macros.expand(found.persona, char, seed=name))
    if note := with_names(character_note(card), char):
        found.persona = f"{found.persona or f'You are {char}.'}\n\n{macros.expand(note, char, seed=name)}"
        found.persona = tidy_persona(found.persona)
        found.origin = _digest(found.origin + note)
    if len(filled["first_mes"]) > GREETING_CHARS:
        found.add_note(_("Its greeting was cut to %(limit)s characters.") % {"limit": f"{GREETING_CHARS:,}"})
    description = text(card.get("description"))
    if (
        len(parts) == 1 and not note and ours.get("identity_digest") == _digest(description)
    ):  # an identity that was exported whole
        found.persona = tidy_persona(description)
    elif has_lore and not (parts or note):
        found.is_only_lore = True
        found.origin = _digest(found.origin + contents.digest)
        found.earlier_readings = {}
    return found


def character_note(card: dict[str, Any]) -> str:
    """SillyTavern sends it with every turn, and many cards keep their character's traits there."""
    return text(mapping(mapping(card.get("extensions")).get("depth_prompt")).get("prompt"))


def _digest(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()


def _with_picture(
    found: Draft, read_file: Callable[[str], bytes] | None = None, files: Sequence[str] = (), default: bytes = b""
) -> Draft:
    """A picture that cannot be taken costs the card nothing else. `read_file` gives an asset by its path."""
    assert found.contents
    fields = found.contents.card.original
    try:
        if source := assets.read_icon(fields, read_file, default):
            found.contents.picture = pictures.shrink(source)
    except Problem as problem:
        found.add_note(_("Its picture was left out. %(why)s") % {"why": problem})
    if lost := len(assets.paths_besides_icon(fields, files)):
        found.add_note(_("Of its assets only the avatar is kept. Left out: %(count)d.") % {"count": lost})
    return found
