"""A card's lore and greetings, read from its JSON and stored. Real cards have nulls and wrong types anywhere."""

import hashlib
import json
import math
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.errors import TooLarge
from dsh_web.core.text import clip, one_line
from lives.cards.models import DEFAULT_SCAN_DEPTH, DEFAULT_TOKEN_BUDGET, Avatar, Card, LoreEntry
from lives.cards.pictures import set_avatar
from lives.models import Life

LARGEST_NUMBER = 2**31 - 1
BOOK_SETTINGS = ("scan_depth", "token_budget", "recursive_scanning")
#: The fields of an entry that go into an export as they are.
PLAIN_FIELDS = ("content", "enabled", "constant", "case_sensitive", "use_regex", "insertion_order", "priority")


@dataclass
class Contents:
    """Not yet stored."""

    card: Card
    entries: list[LoreEntry]
    #: Of the card's JSON, in bytes.
    size: int
    picture: bytes = b""

    @property
    def digest(self) -> str:
        return digest_of(self.card, self.entries)

    @property
    def is_plain(self) -> bool:
        return not (self.entries or self.card.greetings or self.picture)


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def char_name(fields: dict[str, Any], name: str) -> str:
    """What {{char}} stands for."""
    return clip(_string(fields.get("nickname")).strip() or name, 100)


def read_contents(fields: dict[str, Any], size: int) -> Contents:
    original = _finite(fields)
    greetings = _strings(original.pop("alternate_greetings", None))
    book = mapping(original.get("character_book"))
    listed = book.pop("entries", None)
    if isinstance(listed, dict):  # as in SillyTavern's own lorebooks
        listed = list(listed.values())
    if not isinstance(listed, list):
        listed = []
    if len(listed) > limits.LORE_ENTRIES:
        raise TooLarge(too_many_entries())
    card = Card(
        original=original,
        greetings=greetings,
        scan_depth=_setting(book.get("scan_depth"), DEFAULT_SCAN_DEPTH, limits.LORE_SCAN_DEPTH),
        token_budget=_setting(book.get("token_budget"), DEFAULT_TOKEN_BUDGET, limits.LORE_TOKENS),
        recursive_scanning=book.get("recursive_scanning") is True,
    )
    return Contents(card, [_entry(each) for each in listed if isinstance(each, dict)], size)


def too_many_entries() -> str:
    return _("A lorebook is limited to %(limit)s entries.") % {"limit": f"{limits.LORE_ENTRIES:,}"}


def _entry(fields: dict[str, Any]) -> LoreEntry:
    is_selective = bool(fields.get("selective"))
    used = {"keys", *PLAIN_FIELDS, *(["secondary_keys"] if is_selective else [])}
    return LoreEntry(
        name=entry_name(fields),
        keys=_key_lines(fields.get("keys") or fields.get("key")),
        secondary_keys=_key_lines(fields.get("secondary_keys")) if is_selective else "",
        content=_string(fields.get("content")),
        enabled=fields.get("enabled") not in (False, "false") and not fields.get("disable"),
        constant=fields.get("constant") is True,
        case_sensitive=fields.get("case_sensitive") is True,
        use_regex=fields.get("use_regex") is True,
        insertion_order=_number(fields.get("insertion_order")) or 0,
        priority=_number(fields.get("priority")),
        unused={name: value for name, value in fields.items() if name not in used},
    )


def entry_name(fields: dict[str, Any]) -> str:
    return clip(one_line(_string(fields.get("name")) or _string(fields.get("comment"))), 200)


def _string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _strings(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [str(item) for item in items if type(item) in (str, int) and str(item).strip()]


def _key_lines(value: Any) -> str:
    keys = value.split(",") if isinstance(value, str) else value
    return "\n".join(key.strip() for key in _strings(keys))


def _number(value: Any) -> int | None:
    if type(value) not in (int, float):
        return None
    return int(max(-LARGEST_NUMBER, min(value, LARGEST_NUMBER)))


def _setting(value: Any, default: int, most: int) -> int:
    number = _number(value)
    return default if number is None or number < 0 else min(number, most)


def _finite(node: Any) -> Any:
    """A copy without NaN and Infinity, which Python reads and no database takes as JSON."""
    if isinstance(node, dict):
        return {key: _finite(value) for key, value in node.items()}
    if isinstance(node, list):
        return [_finite(item) for item in node]
    return None if isinstance(node, float) and not math.isfinite(node) else node


def digest_of(card: Card, entries: list[LoreEntry]) -> str:
    """Of all that can be edited here."""
    names = ("name", "keys", "secondary_keys", *PLAIN_FIELDS)
    rows = sorted(json.dumps([getattr(entry, name) for name in names]) for entry in entries)
    settings = [getattr(card, name) for name in BOOK_SETTINGS]
    return hashlib.sha256(json.dumps([card.greetings, settings, rows]).encode()).hexdigest()


def stored_digest(life: Life) -> str:
    card = Card.objects.filter(life=life).first()
    return digest_of(card, list(card.entries.all())) if card else ""


@transaction.atomic
def store(life: Life, contents: Contents) -> None:
    """In place of the life's card. An avatar that it has stays."""
    card = contents.card
    card.life_id = life.pk
    card.digest = contents.digest
    card.save()
    card.entries.all().delete()
    for entry in contents.entries:
        entry.pk = None  # a batch that was rolled back may have given it one
        entry.card = card
    LoreEntry.objects.bulk_create(contents.entries, batch_size=500)
    if contents.picture and not Avatar.objects.filter(life=life).exists():
        set_avatar(life, contents.picture)


@transaction.atomic
def copy_card(source: Life, target: Life) -> None:
    """With the avatar."""
    entries = list(LoreEntry.objects.filter(card__life=source))
    for row in [*Card.objects.filter(life=source), *Avatar.objects.filter(life=source)]:
        row.pk = target.pk
        row.save(force_insert=True)
    for entry in entries:
        entry.pk = None
        entry.card_id = target.pk
    LoreEntry.objects.bulk_create(entries, batch_size=500)
