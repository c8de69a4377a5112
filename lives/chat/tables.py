"""A round table: who sits at it, and who answers each turn. A turn is a user's message and the replies to it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from dsh_web.core.errors import Conflict, NotFound, Problem
from dsh_web.core.limits import LORE_SCAN_DEPTH
from dsh_web.core.text import clip
from lives.cards.turns import lore_for_seat
from lives.chat.feelings import session_key
from lives.chat.models import Conversation, Message, Seat
from lives.consultation import join_notes, mood_note
from lives.memory.keeping import keep_turn
from lives.memory.recall import Recall, recall_for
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


@dataclass(frozen=True)
class Briefing:
    """What one life alone gets, last in its request."""

    lore: str = ""
    recalled: Recall = field(default_factory=Recall)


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
    message = _add_message(conversation, asked[0].question)
    for seat, consultation in zip(conversation.open_seats, asked, strict=True):
        if consultation.answer:
            _add_reply(message, seat, Briefing(), state=State.DONE, text=consultation.answer)
        else:
            error = consultation.error or _("The reply was interrupted.")
            _add_reply(message, seat, Briefing(), state=State.FAILED, error=error)
    return conversation


def last_turn(conversation: Conversation) -> list[Message]:
    message = conversation.messages.filter(role=Role.USER).last()
    if message is None:
        return []
    return list(conversation.messages.filter(pk__gte=message.pk).select_related("seat__life"))


def briefings(conversation: Conversation, text: str, move: str) -> dict[Seat, Briefing]:
    """For each life that the message is for. They are made before the lock, since that can take a while."""
    if move == Move.SUMMARY:
        return {}
    said = list(conversation.messages.filter(move="").reverse().values_list("text", flat=True)[:LORE_SCAN_DEPTH])[::-1]
    if move:
        seats = list(conversation.open_seats)
        typed = conversation.messages.filter(role=Role.USER, move="")
        text = typed.values_list("text", flat=True).last() or ""
    else:
        seats = _addressed(conversation, text)
        said.append(text)
    return {seat: Briefing(lore_for_seat(seat, said), recall_for(seat.life, conversation, text)) for seat in seats}


def add_turn(
    conversation: Conversation, text: str, key: str, move: str, briefed: dict[Seat, Briefing]
) -> list[Message]:
    """The message, and the replies that wait for a worker. The caller holds the conversation's lock."""
    if not move:
        _hear(conversation, text, [seat.life for seat in briefed if seat.life and seat.life.moody])
    elif not conversation.messages.exclude(seat=None).exclude(text="").exists():
        raise Conflict(_("No life has answered yet. Send a message first."))
    message = _add_message(conversation, text, key, move)
    if move == Move.SUMMARY:
        return [message, _add_reply(message, None, Briefing())]
    if not move:
        for seat in briefed:
            keep_turn(seat.life, message)
    return [message, *(_add_reply(message, seat, briefing) for seat, briefing in briefed.items())]


def hear_question(reply: Message) -> None:
    """A life whose mood is not in its request hears the message only now, so that no request waits for that."""
    life = reply.author
    if life is None or life.moody or reply.attempt:
        return
    asked = reply.conversation.messages.filter(role=Role.USER, pk__lt=reply.pk).last()
    if asked and not asked.move:
        with suppress(NotFound):  # the life has been deleted
            _hear(reply.conversation, asked.text, [life])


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


def _add_reply(
    message: Message, seat: Seat | None, briefing: Briefing, *, state: str = State.PENDING, **outcome: str
) -> Message:
    """The briefing goes in the reply's own note, where no other life sees it."""
    recalled = briefing.recalled.less_forgotten()
    mood = mood_note(seat.get_enabled_life()) if seat else ""
    reply = message.conversation.messages.create(
        role=Role.ASSISTANT,
        seat=seat,
        at=message.at,
        note=join_notes(mood, briefing.lore, recalled.note),
        language=str(translation.get_language()),
        state=state,
        claimed_at=timezone.now() if state == State.PENDING else None,
        **outcome,
    )
    recalled.record(reply)
    return reply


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
