"""A card's lore and greetings, read from its JSON and stored."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.errors import TooLarge
from dsh_web.core.text import clip
from lives.cards.entries import PLAIN_FIELDS, read_entry
from lives.cards.models import DEFAULT_SCAN_DEPTH, Avatar, Card, LoreEntry
from lives.cards.pictures import set_avatar
from lives.cards.values import finite, is_true, mapping, number, string, strings
from lives.models import Life

#: Where an exported card holds what only this app reads.
EXTENSION = "dsh_web"
BOOK_SETTINGS = ("scan_depth", "token_budget", "recursive_scanning")
KEY_FIELDS = ("keys", "secondary_keys", "secondary_logic", "case_sensitive", "whole_words", "use_regex")


@dataclass
class Contents:
    """Not yet stored."""

    card: Card
    entries: list[LoreEntry]
    #: Of the card's JSON, in bytes.
    size: int
    picture: bytes = b""
    #: As the file has them, unchecked.
    memories: Any = None

    @property
    def digest(self) -> str:
        return digest_of(self.card, self.entries)

    @property
    def is_plain(self) -> bool:
        return not (self.entries or self.card.greetings or self.picture)


def char_name(fields: dict[str, Any], name: str) -> str:
    """What {{char}} stands for."""
    return clip(string(fields.get("nickname")).strip() or name, 100)


def read_contents(fields: dict[str, Any], size: int) -> Contents:
    original = finite(fields)
    greetings = strings(original.pop("alternate_greetings", None))
    # Left in the stored card, memories would outlive their deletion and go out with every export.
    ours = mapping(mapping(original.get("extensions")).pop(EXTENSION, None))
    book = mapping(original.get("character_book"))
    entries = read_entries(book.pop("entries", None))
    scan_depth = _setting(book.get("scan_depth"), limits.LORE_SCAN_DEPTH)
    card = Card(
        original=original,
        greetings=greetings,
        scan_depth=DEFAULT_SCAN_DEPTH if scan_depth is None else scan_depth,
        token_budget=_setting(book.get("token_budget"), limits.LORE_TOKENS),
        recursive_scanning=is_true(book.get("recursive_scanning")),
    )
    return Contents(card, entries, size, memories=ours.get("memories"))


def book_in(document: Any) -> dict[str, Any]:
    """Empty unless the file is a lorebook alone."""
    book = mapping(document)
    if book.get("spec") == "lorebook_v3":
        book = mapping(book.get("data"))
    return book if isinstance(book.get("entries"), dict | list) else {}


def read_entries(listed: Any) -> list[LoreEntry]:
    if isinstance(listed, dict):  # as in SillyTavern's own lorebooks
        listed = list(listed.values())
    if not isinstance(listed, list):
        return []
    if len(listed) > limits.LORE_ENTRIES:
        raise TooLarge(too_many_entries())
    return [read_entry(each) for each in listed if isinstance(each, dict)]


def too_many_entries() -> str:
    return _("A lorebook is limited to %(limit)s entries.") % {"limit": f"{limits.LORE_ENTRIES:,}"}


def _setting(value: Any, most: int) -> int | None:
    given = number(value)
    return None if given is None or given < 0 else min(given, most)


def entry_digest(entry: LoreEntry) -> str:
    columns = [getattr(entry, name) for name in ("name", *KEY_FIELDS, *PLAIN_FIELDS)]
    return hashlib.sha256(json.dumps(columns).encode()).hexdigest()


def digest_of(card: Card, entries: list[LoreEntry]) -> str:
    """Of all that can be edited here."""
    rows = sorted(map(entry_digest, entries))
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
