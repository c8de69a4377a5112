"""Choosing the lore that goes with a turn."""

import time
from collections.abc import Sequence

from dsh_web.core import limits
from lives.cards.budget import within_budget
from lives.cards.contents import char_name
from lives.cards.models import Card
from lives.cards.patterns import SECONDS, search_for
from lives.cards.rules import Rule, Turn
from lives.models import Life

HEADING = "[From the app] Lore of your character and its world. It is background, and not the user's words."
#: How many times the entries that were brought in are searched for more keys.
RECURSIONS = 3
#: Of the recent messages, the last characters that are searched.
SCANNED_CHARS = 2 * limits.QUESTION_CHARS


def lore_for(
    life: Life,
    recent_texts: Sequence[str],
    *,
    replies: int | None = None,
    greeting: int | None = None,
    sent: str = "",
    ever_sent: str = "",
) -> str:
    """A note for the end of the request, or "". It may take `SECONDS`, so call it outside any transaction.

    `recent_texts` end with the new message. `replies` is how often the life has spoken, in a conversation,
    and `greeting` the number of its first words. An entry whose text is in `sent`, the notes that the request
    repeats, is not sent again. `ever_sent` is all the conversation's notes, which show what has matched before.
    """
    card = Card.objects.filter(life=life).first()
    if card is None:
        return ""
    char = char_name(card.original, life.name)
    turn = Turn(replies, greeting)
    due = []
    for entry in card.entries.filter(enabled=True):
        rule = Rule(entry, char)
        if rule.recalls_its_match and _holds(ever_sent, rule.text()):
            if "dont_activate_after_match" in rule.decorators:
                continue
            rule.is_forced = True
        if rule.is_due(turn):
            due.append(rule)
    matched = _matching(card, due, recent_texts)
    return _note([text for text in within_budget(card, matched) if not _holds(sent, text)])


def standing_lore(life: Life) -> str:
    """What every turn would get, for the system prompt. Under a budget, it must compete in each turn instead."""
    card = Card.objects.filter(life=life, token_budget=None).first()
    if card is None:
        return ""
    char = char_name(card.original, life.name)
    rules = [Rule(entry, char) for entry in card.entries.filter(enabled=True, constant=True)]
    return _note(within_budget(card, [rule for rule in rules if rule.is_standing]))


def _note(texts: list[str]) -> str:
    return "\n\n".join([HEADING, *texts]) if texts else ""


def _holds(notes: str, text: str) -> bool:
    return f"\n\n{text}\n" in notes or notes.endswith(f"\n\n{text}")


def _matching(card: Card, waiting: list[Rule], recent_texts: Sequence[str]) -> list[Rule]:
    deadline = time.monotonic() + SECONDS
    depths = {rule.depth(card.scan_depth) for rule in waiting}
    chat = {depth: "\n".join(recent_texts[-depth:])[-SCANNED_CHARS:] if depth else "" for depth in depths}
    matched: list[Rule] = []
    brought_in = ""
    for _round in range(1 + RECURSIONS):
        texts = {depth: text + brought_in for depth, text in chat.items()}
        conditions = {rule: rule.condition(texts[rule.depth(card.scan_depth)]) for rule in waiting}
        findings = search_for((search for each in conditions.values() for search in each.searches), deadline)
        new = [rule for rule in waiting if conditions[rule].is_met(findings)]
        matched += new
        if not (new and card.recursive_scanning) or time.monotonic() > deadline:
            break
        waiting = [rule for rule in waiting if rule.can_be_brought_in and not conditions[rule].is_met(findings)]
        brought_in += "".join("\n" + rule.text(for_scanning=True) for rule in new if rule.brings_others_in)
        brought_in = brought_in[:SCANNED_CHARS]
    return matched
