"""A round table: who sits at it, and who answers each turn. A turn is a user's message and the replies to it."""

from collections.abc import Sequence
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from dsh_web.core.errors import Conflict, NotFound, Problem
from dsh_web.core.text import clip
from lives.cards.lore import lore_for
from lives.chat.feelings import session_key
from lives.chat.models import Conversation, Message, Seat
from lives.consultation import mood_note
from lives.memory.keeping import keep_turn
from lives.memory.recall import recall_for
from lives.mentions import find_mentions, mentioned_lives
from lives.models import Consultation, Life
from lives.records import mind_of
from lives.search import get_enabled_life
from senses.history.messages import hear

FEWEST_LIVES = 2
MOST_LIVES = 6

Move = Message.Move
Role = Message.Role
State = Message.State


def turn_note(life: Life, conversation: Conversation, text: str) -> str:
    """What this life alone gets, last in its request. In another round, `text` is the last message that was typed."""
    notes = [mood_note(life), lore_for(life, [text])]
    return "\n".join(filter(None, notes))


@transaction.atomic
def start(user: User, life_ids: Sequence[str]) -> Conversation:
    life_ids = list(dict.fromkeys(life_ids))
    if not FEWEST_LIVES <= len(life_ids) <= MOST_LIVES:
        raise Problem(_("A round table needs two to six different lives that are enabled."))
    lives = [get_enabled_life(each) for each in life_ids]
    names = clip(", ".join(life.name for life in lives), 100)
    conversation = Conversation.objects.create(user=user, is_table=True, life_name=names)
    for life in lives:
        conversation.seats.create(life=life, life_name=life.name)
    return conversation


@transaction.atomic
def carry_on(user: User, batch: UUID) -> Conversation:
    """A table whose first round is a category's answers. If there are too many, the failed ones are the first to go."""
    asked = list(Consultation.objects.filter(batch=batch, life__enabled=True).order_by("pk"))
    if any(each.is_running for each in asked):
        raise Conflict(_("Some of these lives are still thinking. Wait for their answers."))
    asked = sorted(asked, key=lambda each: not each.answer)[:MOST_LIVES]
    conversation = start(user, [each.life_id for each in asked])
    question = asked[0].question
    _add_message(conversation, question)
    for seat, consultation in zip(conversation.open_seats, asked, strict=True):
        reply = _draft_reply(conversation, seat, question)
        reply.claimed_at = None
        if consultation.answer:
            reply.state = State.DONE
            reply.text = consultation.answer
        else:
            reply.state = State.FAILED
            reply.error = consultation.error or _("The reply was interrupted.")
        reply.save()
    return conversation


def last_turn(conversation: Conversation) -> list[Message]:
    message = conversation.messages.filter(role=Role.USER).last()
    if message is None:
        return []
    return list(conversation.messages.filter(pk__gte=message.pk).select_related("seat__life"))


def is_repeat(turn: list[Message], text: str, key: str, move: str) -> bool:
    """Without a key, the same message is a repeat only while its replies are being written."""
    if not turn or (turn[0].text, turn[0].move) != (text, move):
        return False
    if key:
        return turn[0].key == key
    return any(each.unfinished for each in turn)


def add_turn(conversation: Conversation, text: str, key: str, move: str) -> list[Message]:
    """The message, and the replies that wait for a worker. The caller holds the conversation's lock."""
    if not move:
        seats = _addressed(conversation, text)
        _hear(conversation, text, [seat.life for seat in seats if seat.life and seat.life.moody])
        replies = [_draft_reply(conversation, seat, text) for seat in seats]
    elif not conversation.messages.exclude(seat=None).exclude(text="").exists():
        raise Conflict(_("No life has answered yet. Send a message first."))
    elif move == Move.ROUND:
        question = conversation.messages.filter(role=Role.USER, move="").latest("pk").text
        replies = [_draft_reply(conversation, seat, question) for seat in conversation.open_seats]
    else:
        replies = [_draft_reply(conversation, None, text)]
    message = _add_message(conversation, text, key, move)
    for reply in replies:
        reply.at = message.at
        _save_with_memories(reply, question if move == Move.ROUND else text)
        if not move:
            keep_turn(reply.author, message)
    return [message, *replies]


def _save_with_memories(reply: Message, text: str) -> None:
    """They go in the reply's own note, where no other life sees them."""
    recalled = recall_for(reply.author, reply.conversation, text)
    reply.note = "\n".join(filter(None, [reply.note, recalled.note]))
    reply.save()
    recalled.record(reply)


def hear_meanwhile(message: Message, replies: list[Message]) -> None:
    """A life whose mood is not in its request hears the message after the commit, while the model thinks."""
    lives = [reply.author for reply in replies if reply.author and not reply.author.moody]

    def hear_message() -> None:
        _hear(message.conversation, message.text, lives)

    if not message.move:
        transaction.on_commit(hear_message, robust=True)


def _hear(conversation: Conversation, text: str, lives: list[Life]) -> None:
    for life in lives:
        hear(mind_of(life), text, session=session_key(conversation))


def _addressed(conversation: Conversation, text: str) -> list[Seat]:
    """A name may be shared, so the lives at the table are looked for before any other."""
    names = dict(Life.objects.filter(seat__conversation=conversation).values_list("id", "name"))
    mentioned = find_mentions(text, names)
    for life_id in mentioned:
        get_enabled_life(life_id)
    if mentioned:
        return list(conversation.open_seats.filter(life__in=mentioned))
    if absent := mentioned_lives(text):
        message = _("@%(id)s is not at this table. Mention a life that is, or leave out the @ to ask them all.")
        raise Problem(message % {"id": absent[0]})
    return list(conversation.open_seats)


def _add_message(conversation: Conversation, text: str, key: str = "", move: str = "") -> Message:
    conversation.mark_written(text)
    return conversation.messages.create(role=Role.USER, text=text, key=key, move=move)


def _draft_reply(conversation: Conversation, seat: Seat | None, text: str) -> Message:
    return Message(
        conversation=conversation,
        role=Role.ASSISTANT,
        state=State.PENDING,
        seat=seat,
        note=turn_note(seat.get_enabled_life(), conversation, text) if seat else "",
        language=str(translation.get_language()),
        claimed_at=timezone.now(),
    )


def check_retry(reply: Message) -> None:
    """An earlier reply has been read by the others, and so it stays."""
    if reply not in last_turn(reply.conversation):
        raise Conflict(_("Only the replies of the last turn can be written again."))
    if reply.seat:
        reply.seat.get_enabled_life()


def replies_to_retry(conversation: Conversation, life_id: str = "") -> list[Message]:
    replies = last_turn(conversation)[1:]
    if life_id:
        own = [reply for reply in replies if reply.seat and reply.seat.life_id == life_id]
        if not own:
            raise NotFound(_("That life has no reply in the last turn."))
        return own
    open_seats = list(conversation.open_seats)
    possible = [reply for reply in replies if reply.seat is None or reply.seat in open_seats]
    if all(reply.state == State.DONE for reply in replies):
        return possible
    return [reply for reply in possible if reply.state != State.DONE]
