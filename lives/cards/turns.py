"""What a card adds to a conversation."""

from django.db.models import QuerySet

from dsh_web.core import limits
from lives.cards import macros
from lives.cards.contents import char_name
from lives.cards.lore import lore_for, standing_lore
from lives.cards.models import Card, LoreEntry, Opening
from lives.chat.models import Conversation, Message, Seat
from lives.models import Life

#: Lore that went with one of this many last turns is still in the request, and is not sent again.
FRESH_TURNS = 4


def greeting_number(conversation: Conversation) -> int:
    """0 is the life's own greeting, and the alternates count from 1."""
    return Opening.objects.filter(conversation=conversation).values_list("number", flat=True).first() or 0


def greeting_of(life: Life, conversation: Conversation) -> str:
    """With its macros replaced, the same way each time in one conversation."""
    card = Card.objects.filter(life=life).first()
    if card is None:
        return life.greeting
    greetings = [life.greeting, *card.greetings]
    number = greeting_number(conversation)
    source = greetings[number] if number < len(greetings) else life.greeting
    return macros.expand(source, char_name(card.original, life.name), conversation.event_key).strip()


def greetings_on_offer(conversation: Conversation) -> int:
    """How many there are to choose from, which is none once the user has answered."""
    greetings = Card.objects.filter(life=conversation.life_id or "").values_list("greetings", flat=True).first()
    if not greetings or conversation.messages.filter(role=Message.Role.USER).exists():
        return 0
    return 1 + len(greetings)


def has_lore(life: Life) -> bool:
    return LoreEntry.objects.filter(card__life=life).exists()


def lore_for_turn(life: Life | None, conversation: Conversation, text: str) -> str:
    """For a message that is about to be stored."""
    if life is None or not has_lore(life):
        return ""
    messages = conversation.messages
    newest_first = list(messages.reverse().only("text", "steps", "conversation")[: limits.LORE_SCAN_DEPTH])
    recent_texts = [message.whole_text for message in reversed(newest_first)]
    return _unsent_lore(
        life,
        conversation,
        [*recent_texts, text],
        replies=messages.filter(role=Message.Role.ASSISTANT),
        noted=messages.filter(role=Message.Role.USER),
        greeting=greeting_number(conversation),
    )


def lore_for_seat(seat: Seat, recent_texts: list[str]) -> str:
    """At a round table, a life's lore is in the notes of its own replies."""
    life = seat.get_enabled_life()
    if not has_lore(life):
        return ""
    replies = Message.objects.filter(seat=seat)
    return _unsent_lore(life, seat.conversation, recent_texts, replies=replies, noted=replies)


def _unsent_lore(
    life: Life,
    conversation: Conversation,
    recent_texts: list[str],
    *,
    replies: QuerySet[Message],
    noted: QuerySet[Message],
    greeting: int | None = None,
) -> str:
    """`noted` are the messages whose notes carry this life's lore."""
    left_out = max(replies.values_list("turns_left_out", flat=True), default=0)
    first_kept = conversation.start_of_turn(left_out)
    notes = dict(noted.values_list("pk", "note"))
    kept_notes = [note for pk, note in notes.items() if pk >= first_kept]
    return lore_for(
        life,
        recent_texts,
        replies=replies.count(),
        greeting=greeting,
        sent="\n".join([standing_lore(life), *kept_notes[-FRESH_TURNS:]]),
        ever_sent="\n".join(notes.values()),
    )
