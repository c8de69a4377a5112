"""A life's greetings. Its own has the number 0, and the alternates count from 1."""

import re

from django.core.validators import MaxLengthValidator
from django.db import transaction

from lives.cards.contents import char_name
from lives.cards.models import Card, Opening
from lives.cards.turns import greeting_number
from lives.chat.models import Conversation, Message
from lives.importing.cards import with_names
from lives.importing.drafts import GREETING_CHARS, text
from lives.records import save_life

#: The number of a conversation's greeting, once that has been deleted.
DELETED = 2**31 - 1
FOR_GREETING = re.compile(r"^(@@@?is_greeting +)([0-9]{1,9})\b", re.MULTILINE)


@transaction.atomic
def swap_greeting(card: Card, index: int) -> None:
    """Raises ValidationError if the alternate is too long to be the life's greeting."""
    life = card.life
    char = char_name(card.original, life.name)
    chosen = card.greetings[index]
    MaxLengthValidator(GREETING_CHARS)(with_names(chosen, char))
    imported = text(card.original.get("first_mes"))
    card.greetings[index] = imported if with_names(imported, char) == life.greeting else life.greeting
    card.original["first_mes"] = chosen
    card.save(update_fields=["greetings", "original"])
    life.greeting = with_names(chosen, char)
    save_life(life)
    moves = {0: index + 1, index + 1: 0}
    _renumber_lore(card, moves)
    _renumber_openings(card, moves)
    if not card.greetings[index]:
        remove_greeting(card, index)


@transaction.atomic
def remove_greeting(card: Card, index: int) -> None:
    """Lore that was only for this greeting is switched off."""
    number = index + 1
    for entry in card.entries.filter(content__contains="@is_greeting"):
        if any(int(found[2]) == number for found in FOR_GREETING.finditer(entry.content)):
            entry.enabled = False
            entry.save(update_fields=["enabled"])
    moves = {later: later - 1 for later in range(number + 1, len(card.greetings) + 1)}
    _renumber_lore(card, moves)
    _renumber_openings(card, moves | {number: DELETED})
    del card.greetings[index]
    card.save(update_fields=["greetings"])


def _renumber_lore(card: Card, moves: dict[int, int]) -> None:
    for entry in card.entries.filter(content__contains="@is_greeting"):
        entry.content = FOR_GREETING.sub(lambda at: f"{at[1]}{moves.get(int(at[2]), at[2])}", entry.content)
        entry.save(update_fields=["content"])


def _renumber_openings(card: Card, moves: dict[int, int]) -> None:
    """A conversation that has begun keeps its greeting, and so the lore for it."""
    begun = Conversation.objects.filter(life=card.life, messages__role=Message.Role.USER).distinct()
    for conversation in begun:
        number = greeting_number(conversation)
        if number in moves:
            Opening.objects.update_or_create(conversation=conversation, defaults={"number": moves[number]})
