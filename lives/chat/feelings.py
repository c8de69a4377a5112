"""How a conversation moves the mind that is in it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from dsh_web.core.errors import NotFound
from dsh_web.core.language import saved_language
from lives.chat.models import Conversation, Message
from lives.consultation import mood_note
from lives.mentions import mention_hint
from lives.records import mind_of
from senses.engine.state import Kind
from senses.history.log import record, set_retracted
from senses.history.messages import hear
from senses.models import Mind, SenseSettings, Stimulus
from senses.wording.note import give_note

logger = logging.getLogger(__name__)


def listener(conversation: Conversation) -> Mind | None:
    if conversation.standalone:
        return mind_of(conversation.life) if conversation.life else None
    return conversation.mind


def mind_behind(reply: Message) -> Mind | None:
    if reply.seat and reply.seat.life:
        return mind_of(reply.seat.life)
    return listener(reply.conversation)


def event_id(reply: Message, what: object) -> str:
    return f"chat:{reply.event_key}:{reply.attempt}:{what}"


def session_key(conversation: Conversation) -> str:
    return f"chat-{conversation.event_key}"


def hear_message(conversation: Conversation, text: str) -> str:
    """Move the mind, and return the note for this turn."""
    if (mind := listener(conversation)) is None:
        return ""
    hear(mind, text, session=session_key(conversation))
    if conversation.life:
        return mood_note(conversation.life)
    with saved_language():
        return give_note(mind, SenseSettings.load(), mention_hint(text))


def feel(reply: Message, kind: Kind) -> None:
    stimulus = Stimulus(event_id=event_id(reply, kind), kind=kind, session=session_key(reply.conversation))
    with _unless_deleted(reply):
        if (mind := mind_behind(reply)) and not mind.paused:
            record(mind, [stimulus], harness="chat")


def count_only(reply: Message, rating: str) -> None:
    """Of all the ratings that this reply has had, in any attempt."""
    kinds = (Kind.PRAISE, Kind.REBUKE)
    ids = [f"chat:{reply.event_key}:{attempt}:{kind}" for attempt in range(reply.attempt + 1) for kind in kinds]
    with _unless_deleted(reply):
        for stimulus in Stimulus.objects.filter(mind=mind_behind(reply), event_id__in=ids):
            set_retracted(stimulus, stimulus.event_id != event_id(reply, rating))


@contextmanager
def _unless_deleted(reply: Message) -> Iterator[None]:
    try:
        yield
    except (NotFound, Mind.DoesNotExist):
        logger.info("The reply %s moved no mind: its life or its workspace has been deleted", reply.pk)
