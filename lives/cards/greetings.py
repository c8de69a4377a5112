from django.core.validators import MaxLengthValidator
from django.db import transaction

from lives.cards.contents import char_name
from lives.cards.models import Card
from lives.importing.cards import with_names
from lives.records import save_life

GREETING_CHARS = 10_000


@transaction.atomic
def swap_greeting(card: Card, number: int) -> None:
    """Raises ValidationError if the alternate is too long to be the life's greeting."""
    life = card.life
    former = life.greeting
    life.greeting = with_names(card.greetings.pop(number), char_name(card.original, life.name))
    MaxLengthValidator(GREETING_CHARS)(life.greeting)
    if former:
        card.greetings.insert(number, former)
    save_life(life)
    card.save(update_fields=["greetings"])
