"""What a card adds to a conversation."""

from dsh_web.core import limits
from lives.cards import macros
from lives.cards.contents import char_name
from lives.cards.lore import lore_for
from lives.cards.models import Card, LoreEntry
from lives.chat.models import Conversation, Message
from lives.models import Life

#: Lore that went with one of this many last turns is still in the request, and is not sent again.
FRESH_TURNS = 4


def greeting_of(life: Life, conversation: Conversation) -> str:
    """With its macros replaced, the same way each time in one conversation."""
    card = Card.objects.filter(life=life).first() if "{{" in life.greeting else None
    if card is None:
        return life.greeting
    return macros.expand(life.greeting, char_name(card.original, life.name), conversation.event_key).strip()


def lore_for_turn(life: Life | None, conversation: Conversation, text: str) -> str:
    """For a message that is about to be stored."""
    if life is None or not LoreEntry.objects.filter(card__life=life).exists():
        return ""
    messages = conversation.messages
    newest_first = list(messages.reverse().only("text", "steps", "conversation")[: limits.LORE_SCAN_DEPTH])
    recent_texts = [message.whole_text for message in reversed(newest_first)]
    replies = messages.filter(role=Message.Role.ASSISTANT)
    left_out = max(replies.values_list("turns_left_out", flat=True), default=0)
    kept_notes = list(messages.filter(role=Message.Role.USER).values_list("note", flat=True)[left_out:])
    sent = "\n".join(kept_notes[-FRESH_TURNS:])
    return lore_for(life, [*recent_texts, text], replies=replies.count(), sent=sent)
