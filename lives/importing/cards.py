"""Character cards V1, V2 and V3, as JSON or inside a PNG."""

import base64
import io
import logging
import re
import struct
from typing import Any

from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.documents import Unreadable, load_json
from dsh_web.core.text import clip, one_line
from lives.identity import IdentityTooLarge
from lives.importing.drafts import Draft, NotAPersona, draft, text

logger = logging.getLogger(__name__)

SIGNATURE = b"\x89PNG\r\n\x1a\n"
TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
LAST_CHUNK = b"IEND"
CHECKSUM_BYTES = 4
#: What Pillow raises for a chunk that it cannot read.
DAMAGED_PNG = (SyntaxError, ValueError, OSError, struct.error)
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
    card: Any = load_json(data)
    card = card if isinstance(card, dict) else {}
    if text(card.get("spec")).startswith("chara_card") and isinstance(card.get("data"), dict):
        card = card["data"]
    elif not card.keys() & {"personality", "scenario", "first_mes", "mes_example"}:
        raise NotAPersona(_("It is not a character card."))
    name = one_line(text(card.get("name"))) or stem
    names = {"char": clip(text(card.get("nickname")) or name, 100), "user": "User", None: ""}

    def filled(key: str) -> str:
        source = text(card.get(key))
        size = len(source)
        for macro in MACRO.finditer(source):  # before they are expanded
            size += len(names[macro.lastgroup]) - len(macro[0])
            if size > len(source) + limits.IDENTITY_CHARS:
                raise IdentityTooLarge
        return MACRO.sub(lambda macro: names[macro.lastgroup], source).strip()

    parts = [heading + filled(key) for key, heading in PARTS.items() if filled(key)]
    fields = {
        "name": name,
        "description": clip(one_line(filled("description")), 200),
        "tags": card.get("tags"),
        "greeting": filled("first_mes"),
    }
    persona = "\n\n".join([f"You are {names['char']}.", *parts]) if parts else ""
    return draft(fields, persona, stem)


def from_png(data: bytes, stem: str) -> Draft:
    texts = _text_chunks(data)
    encoded_cards = [texts[key] for key in CARD_KEYS if texts.get(key)]
    if not encoded_cards:
        raise NotAPersona(_("This picture holds no character card."))
    try:
        card = base64.b64decode(encoded_cards[0] + "==")  # some writers leave the padding out
        return from_json(card, stem)
    except ValueError:
        raise Unreadable(_("The card inside this picture is damaged.")) from None


def _text_chunks(data: bytes) -> dict[str, str]:
    """The card often follows the pixels. They are stepped over, so a huge picture costs no memory."""
    from PIL.PngImagePlugin import PngStream

    if not data.startswith(SIGNATURE):
        raise Unreadable(_("It is not a PNG file, whatever its name says. Cards saved as WebP or JPEG cannot be read."))
    file = io.BytesIO(data[len(SIGNATURE) :])
    stream = PngStream(file)
    try:
        while True:
            kind, start, length = stream.read()
            if kind == LAST_CHUNK:
                break
            if kind in TEXT_CHUNKS:
                stream.call(kind, start, length)  # which adds it to `im_text`
            file.seek(start + length + CHECKSUM_BYTES)
    except DAMAGED_PNG as error:
        has_card = any(key in stream.im_text for key in CARD_KEYS)
        if not has_card:
            raise Unreadable(_("The PNG file is damaged, or its text is too large.")) from None
        logger.info("A PNG file is damaged after its card, which was read: %s", error)
    return {key.lower(): str(value) for key, value in stream.im_text.items()}
