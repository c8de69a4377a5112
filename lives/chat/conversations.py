"""What a user does in a conversation. The page and the API both come through here."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from dsh_web.core.background import wake
from dsh_web.core.errors import Conflict, Disabled, NotFound
from dsh_web.core.llm.targets import target_for
from dsh_web.core.models import Purpose
from dsh_web.core.task_names import Task
from lives.cards.turns import greeting_of, lore_for_turn
from lives.chat import tables
from lives.chat.attachments import attach, free_name
from lives.chat.feelings import count_only, event_id, feel, hear_message, listener, session_key
from lives.chat.models import Conversation, Message
from lives.chat.prompts import estimate
from lives.chat.transcripts import as_markdown, containing
from lives.consultation import check_question, join_notes
from lives.memory.keeping import keep_turn
from lives.memory.recall import recall_for
from lives.models import Life
from senses.engine.state import Kind
from senses.models import Mind
from senses.workspace.watching import Directory

__all__ = [
    "as_markdown",
    "containing",
    "event_id",
    "finish",
    "free_name",
    "listener",
    "rate",
    "refresh_greeting",
    "retry",
    "send",
    "session_key",
    "start",
    "stop",
    "wake_writer",
]

State = Message.State
Role = Message.Role
ENDINGS = {State.DONE: Kind.TURN_DONE, State.STOPPED: Kind.TURN_STOPPED, State.FAILED: Kind.TURN_FAILED}


@transaction.atomic
def start(user: User, life: Life | None = None, mind: Mind | None = None) -> Conversation:
    if life is None:
        return Conversation.objects.create(user=user, mind=mind or Directory().default)
    conversation = Conversation.objects.create(user=user, life=life, life_name=life.name)
    conversation.messages.create(role=Role.ASSISTANT, **_greeting(life, conversation))
    return conversation


def refresh_greeting(conversation: Conversation) -> None:
    """Until the user has answered it, it follows the life."""
    if conversation.life and not conversation.messages.filter(role=Role.USER).exists():
        greeting = _greeting(conversation.life, conversation)
        conversation.messages.exclude(text=greeting["text"]).update(**greeting)


def _greeting(life: Life, conversation: Conversation) -> dict[str, Any]:
    own = greeting_of(life, conversation)
    text = own or _("Hello, this is %(name)s. What is on your mind?") % {"name": life.name}
    # With no tokens it stays out of the prompt: only a greeting of the life's own says anything about it.
    return {"text": text, "tokens": estimate(own)}


def send(conversation: Conversation, text: str, key: str = "", files: Mapping[str, str] = {}) -> list[Message]:
    """The message and its reply, which a worker will write. A repeat gives the first pair again."""
    check_question(text)
    if conversation.is_table:
        return _ask_table(conversation, text, key)
    lore = lore_for_turn(conversation.life, conversation, text)  # before the lock: patterns can take a while
    recalled = recall_for(conversation.life, conversation, text)
    with _turn(conversation):
        latest = list(conversation.messages.reverse()[:2])[::-1]
        if _is_repeat(latest, text, key):
            return latest
        if any(each.unfinished for each in latest):
            raise Conflict(_("A reply is still being written. Wait for it, or stop it."))
        attached = [attach(conversation, name, content) for name, content in files.items()]
        recalled = recalled.less_forgotten()
        mood = hear_message(conversation, text)
        note = join_notes(mood, *(f"[Attached: {each}]" for each in attached), lore, recalled.note)
        message = conversation.messages.create(
            role=Role.USER, text=text, note=note, key=key, tokens=estimate(text + note)
        )
        message.attachments.set(attached)
        recalled.record(message)
        keep_turn(conversation.life, message)
        reply = conversation.messages.create(
            role=Role.ASSISTANT,
            state=State.PENDING,
            language=str(translation.get_language()),
            claimed_at=timezone.now(),
        )
        conversation.mark_written(text)
        wake_writer(reply.pk)
    return [message, reply]


def _is_repeat(turn: list[Message], text: str, key: str, move: str = "") -> bool:
    """Without a key, the same message is a repeat only while a reply to it is being written."""
    if len(turn) < 2:
        return False
    message, *replies = turn
    if (message.text, message.move) != (text, move):
        return False
    return message.key == key if key else any(reply.unfinished for reply in replies)


def go_on(conversation: Conversation, move: Message.Move) -> list[Message]:
    """Another round at a round table, or a summary of it."""
    if not conversation.is_table:
        raise Conflict(_("This conversation is not a round table."))
    return _ask_table(conversation, str(move.label), move=move)


def _ask_table(conversation: Conversation, text: str, key: str = "", move: str = "") -> list[Message]:
    briefings = tables.briefings(conversation, text, move)
    with _turn(conversation):
        latest = tables.last_turn(conversation)
        if _is_repeat(latest, text, key, move):
            return latest
        if any(each.unfinished for each in latest):
            raise Conflict(_("A reply is still being written. Wait for it, or stop it."))
        message, *replies = tables.add_turn(conversation, text, key, move, briefings)
        for reply in replies:
            wake_writer(reply.pk)
    return [message, *replies]


def retry(reply: Message) -> None:
    with _turn(reply.conversation):
        if reply.conversation.is_table:
            tables.check_retry(reply)
        elif reply != reply.conversation.messages.last() or reply.is_greeting:
            raise Conflict(_("Only the last reply can be written again."))
        finished = Message.objects.filter(pk=reply.pk).exclude(state__in=Message.UNFINISHED)
        blank = {"text": "", "reasoning": "", "steps": [], "mentioned": [], "error": "", "rating": "", "tokens": 0}
        again = {"attempt": F("attempt") + 1, "revision": F("revision") + 1, "claimed_at": timezone.now()}
        previous = finished.values(*blank, "state", "opaque").first()
        if previous and not (previous["state"] == State.DONE or previous["rating"]):
            previous = None
        if finished.update(state=State.PENDING, previous=previous, opaque={}, **blank, **again):
            wake_writer(reply.pk)


def stop(reply: Message) -> None:
    finish(reply, Message.objects.filter(pk=reply.pk, state__in=Message.UNFINISHED), State.STOPPED)


@transaction.atomic
def finish(reply: Message, row: QuerySet[Message], state: Message.State, **fields: object) -> None:
    """End the reply, unless someone else has, and let its mind feel how the turn went."""
    previous = row.values_list("previous", flat=True).first()
    ending = {**fields, "state": state}
    if previous and state != State.DONE:
        why = fields.get("error") or _("It was stopped.")
        ending = previous | {
            "error": _("The retry did not finish, so this is the earlier reply. %(why)s") % {"why": why}
        }
    if row.update(revision=F("revision") + 1, claimed_at=None, previous=None, **ending):
        feel(reply, ENDINGS[state])
        if state == State.DONE:
            author = reply.seat.life_id if reply.seat else reply.conversation.life_id
            keep_turn(Life.objects.filter(pk=author or "").first(), reply)
        if previous and state == State.DONE:
            count_only(reply, "")


@transaction.atomic
def rate(reply: Message, rating: str) -> None:
    """👍 is praise and 👎 a rebuke. The same again takes it back."""
    reply.rating = "" if rating == reply.rating else rating
    reply.save(update_fields=["rating"])
    if reply.rating:
        feel(reply, Kind(rating))
    count_only(reply, reply.rating)


def wake_writer(reply_id: int) -> None:
    wake(Task.CHAT_WRITE_REPLY, reply_id, queue="models")


@contextmanager
def _turn(conversation: Conversation) -> Iterator[None]:
    if conversation.closed_because:
        raise Disabled(conversation.closed_because)
    target_for(Purpose.CHAT)
    with transaction.atomic():
        if not Conversation.objects.select_for_update(no_key=True).filter(pk=conversation.pk):
            raise NotFound(_("There is no such conversation."))
        yield
