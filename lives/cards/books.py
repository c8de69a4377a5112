"""Adding the entries of a lorebook file to a life's own."""

from collections import Counter
from pathlib import PurePath

from django.db import transaction
from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.documents import Unreadable, load_json
from dsh_web.core.errors import TooLarge
from lives.cards.contents import book_in, entry_digest, read_entries, too_many_entries
from lives.cards.models import Card, LoreEntry
from lives.cards.values import finite
from lives.importing import files
from lives.models import Life


def entries_in(name: PurePath, data: bytes) -> list[LoreEntry]:
    """Of a V3 or SillyTavern lorebook, or of a card."""
    files.check_file(name, len(data))
    if name.suffix.lower() == ".json" and (book := book_in(load_json(data))):
        entries = read_entries(finite(book["entries"]))
    else:
        contents = files.read_persona(name, data).contents
        entries = contents.entries if contents else []
    if not entries:
        raise Unreadable(_("This file holds no lore entries."))
    return entries


@transaction.atomic
def add_entries(life: Life, entries: list[LoreEntry]) -> int:
    """How many were not there yet."""
    card, _created = Card.objects.get_or_create(life=life)
    present = Counter(map(entry_digest, card.entries.all()))
    new = [entry for entry in entries if entry_digest(entry) not in present]
    if present.total() + len(new) > limits.LORE_ENTRIES:
        raise TooLarge(too_many_entries())
    for entry in new:
        entry.card = card
    LoreEntry.objects.bulk_create(new, batch_size=500)
    return len(new)
