"""How much lore one turn may take."""

import logging
from collections.abc import Iterable
from copy import copy

from dsh_web.core import limits
from lives.cards.models import DEFAULT_TOKEN_BUDGET, Card, LoreEntry
from lives.cards.rules import Rule

logger = logging.getLogger(__name__)


def tokens_of(text: str) -> int:
    """By the chat's rule of three bytes to a token."""
    return -(-len(text.encode()) // 3)


class Budget:
    """Where the card sets none, entries that need no key have room of their own: they are often the whole persona."""

    def __init__(self, card: Card) -> None:
        self.is_set = card.token_budget is not None
        self.common = DEFAULT_TOKEN_BUDGET if card.token_budget is None else card.token_budget
        self.for_keyless = limits.LORE_TOKENS

    def take(self, rule: Rule, text: str) -> bool:
        """Whether there was room."""
        tokens = tokens_of(text)
        if rule.needs_no_key and not self.is_set:
            if tokens > self.for_keyless:
                return False
            self.for_keyless -= tokens
        else:
            if tokens > self.common:
                return False
            self.common -= tokens
        return True


def within_budget(card: Card, matched: list[Rule]) -> list[str]:
    """In their insertion order."""
    budget = Budget(card)
    kept = []
    for rule in _by_rank(matched):
        text = rule.text()
        if not budget.take(rule, text):
            logger.info("The lore entry %d of %s is left out: it is over the token budget", rule.entry.pk, card.pk)
        elif text:
            kept.append((rule.entry.insertion_order, rule.entry.pk, text))
    return [text for _order, _pk, text in sorted(kept)]


def never_sent(card: Card, entries: Iterable[LoreEntry]) -> list[LoreEntry]:
    """Those that are too long for the budget, or for what the standing entries of a higher rank leave of it."""
    budget = Budget(card)
    too_long = []
    for rule in _by_rank([Rule(entry, "") for entry in entries if entry.enabled]):
        trial = budget if rule.is_standing else copy(budget)
        if not trial.take(rule, rule.body):
            too_long.append(rule.entry)
    return too_long


def _by_rank(rules: list[Rule]) -> list[Rule]:
    return sorted(rules, key=lambda rule: rule.rank, reverse=True)
