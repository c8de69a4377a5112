"""Choosing the lore that goes with a turn."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass

from dsh_web.core import limits
from lives.cards import decorators, macros
from lives.cards.contents import char_name
from lives.cards.models import Card, LoreEntry, lines_of
from lives.cards.patterns import Search, successful
from lives.models import Life

logger = logging.getLogger(__name__)

HEADING = "[From the app] Lore of your character and its world. It is background, and not the user's words."
SECONDS = 1.5
#: How many times the entries that were brought in are searched for more keys.
RECURSIONS = 3
#: Of the recent messages, the last characters that are searched.
SCANNED_CHARS = 2 * limits.QUESTION_CHARS


def tokens_of(text: str) -> int:
    """By the chat's rule of three bytes to a token."""
    return -(-len(text.encode()) // 3)


@dataclass(frozen=True)
class Condition:
    """What must appear for an entry to be sent: a key of each group that is wanted, and none that is excluded."""

    wanted: list[list[Search]]
    excluded: list[Search]

    @property
    def searches(self) -> list[Search]:
        return [search for group in [*self.wanted, self.excluded] for search in group]

    def is_met(self, found: set[Search]) -> bool:
        return all(found.intersection(group) for group in self.wanted) and found.isdisjoint(self.excluded)


@dataclass(frozen=True, eq=False)
class Candidate:
    entry: LoreEntry
    decorators: dict[str, str]
    body: str

    def depth(self, card: Card) -> int:
        return min(int(self.decorators.get("scan_depth", card.scan_depth)), limits.LORE_SCAN_DEPTH)

    def is_due(self, replies: int | None) -> bool:
        if "activate" in self.decorators:
            return True
        if "dont_activate" in self.decorators:
            return False
        if replies is None:
            return True
        first = int(self.decorators.get("activate_only_after", 0))
        period = int(self.decorators.get("activate_only_every", 1)) or 1
        return replies >= first and replies % period == 0

    def condition(self, text: str, char: str) -> Condition:
        entry = self.entry
        if "activate" in self.decorators:
            return Condition([], [])

        def searches(keys: list[str]) -> list[Search]:
            filled = [macros.expand(key, char) if "{{" in key else key for key in keys]
            return [Search(key.strip(), text, entry.case_sensitive, entry.use_regex) for key in filled if key.strip()]

        additional = searches(self.decorators.get("additional_keys", "").split(","))
        excluded = searches(self.decorators.get("exclude_keys", "").split(","))
        wanted = [additional] if additional else []
        if entry.constant:
            return Condition(wanted, excluded)
        keys = searches(entry.key_list)
        if any(key.is_pattern for key in keys):
            return Condition([keys + additional], [])
        if secondary := searches(lines_of(entry.secondary_keys)):
            wanted.append(secondary)
        return Condition([keys, *wanted], excluded)


def lore_for(life: Life, recent_texts: Sequence[str], *, replies: int | None = None, sent: str = "") -> str:
    """A note for the end of the request, or "". It may take `SECONDS`, so call it outside any transaction.

    `recent_texts` end with the new message. `replies` is how often the life has spoken, in a conversation.
    An entry whose text is in `sent`, the notes that the request repeats, is not sent again.
    """
    card = Card.objects.filter(life=life).first()
    if card is None:
        return ""
    char = char_name(card.original, life.name)
    entries = card.entries.filter(enabled=True).defer("unused")
    candidates = [Candidate(entry, *decorators.split(entry.content)) for entry in entries]
    due = [each for each in candidates if each.is_due(replies)]
    matched = _matching(card, due, recent_texts, char)
    texts = [text for text in _within_budget(card, matched, char) if f"\n{text}\n" not in f"{sent}\n"]
    return "\n\n".join([HEADING, *texts]) if texts else ""


def _matching(card: Card, waiting: list[Candidate], recent_texts: Sequence[str], char: str) -> list[Candidate]:
    deadline = time.monotonic() + SECONDS
    depths = {each.depth(card) for each in waiting}
    chat = {depth: "\n".join(recent_texts[-depth:])[-SCANNED_CHARS:] if depth else "" for depth in depths}
    matched: list[Candidate] = []
    brought_in = ""
    for _round in range(1 + RECURSIONS):
        texts = {depth: text + brought_in for depth, text in chat.items()}
        conditions = {each: each.condition(texts[each.depth(card)], char) for each in waiting}
        found = successful((search for each in conditions.values() for search in each.searches), deadline)
        new = [each for each in waiting if conditions[each].is_met(found)]
        matched += new
        if not (new and card.recursive_scanning) or time.monotonic() > deadline:
            break
        waiting = [each for each in waiting if not conditions[each].is_met(found)]
        brought_in += "".join("\n" + macros.expand(each.body, char, for_scanning=True) for each in new)
        brought_in = brought_in[:SCANNED_CHARS]
    return matched


def _within_budget(card: Card, matched: list[Candidate], char: str) -> list[str]:
    """In their insertion order."""
    room = card.token_budget
    kept = []
    for each in sorted(matched, key=lambda each: -each.entry.rank):
        text = macros.expand(each.body, char).strip()
        if tokens_of(text) > room:
            logger.info("The lore entry %d of %s is left out: it is over the token budget", each.entry.pk, card.pk)
        elif text:
            room -= tokens_of(text)
            kept.append((each.entry.insertion_order, each.entry.pk, text))
    return [text for _order, _pk, text in sorted(kept)]
