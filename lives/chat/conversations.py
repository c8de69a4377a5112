"""What a user does in a conversation. The page and the API both come through here."""

import os
import textwrap
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, count
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from dsh_web.core.background import wake
from dsh_web.core.errors import Conflict, Disabled, NotFound
from dsh_web.core.language import saved_language
from dsh_web.core.llm.targets import target_for
from dsh_web.core.markdown_files import as_contained_markdown, as_plain_text
from dsh_web.core.models import Purpose
from dsh_web.core.searching import has_word, words_of
from dsh_web.core.task_names import Task
from dsh_web.core.text import clip, one_line, with_plain_newlines
from lives.chat.models import Attachment, Conversation, Message
from lives.chat.prompts import estimate
from lives.consultation import check_question, mood_note
from lives.mentions import mention_hint
from lives.models import Life
from lives.records import mind_of
from senses.engine.state import Kind
from senses.history.log import record, set_retracted
from senses.history.messages import hear
from senses.models import Mind, SenseSettings, Stimulus
from senses.wording.note import give_note
from senses.workspace.watching import Directory

State, Role = Message.State, Message.Role
ENDINGS = {State.DONE: Kind.TURN_DONE, State.STOPPED: Kind.TURN_STOPPED, State.FAILED: Kind.TURN_FAILED}


@transaction.atomic
def start(user: User, life: Life | None = None, mind: Mind | None = None) -> Conversation:
    if life is None:
        return Conversation.objects.create(user=user, mind=mind or Directory().default)
    conversation = Conversation.objects.create(user=user, life=life, life_name=life.name)
    conversation.messages.create(role=Role.ASSISTANT, **_greeting(life))
    return conversation


def refresh_greeting(conversation: Conversation) -> None:
    """Until the user has answered it, it follows the life."""
    if conversation.life and not conversation.messages.filter(role=Role.USER).exists():
        greeting = _greeting(conversation.life)
        conversation.messages.exclude(text=greeting["text"]).update(**greeting)


def _greeting(life: Life) -> dict[str, Any]:
    text = life.greeting or _("Hello, this is %(name)s. What is on your mind?") % {"name": life.name}
    # With no tokens it stays out of the prompt: only a greeting of the life's own says anything about it.
    return {"text": text, "tokens": estimate(life.greeting)}


def listener(conversation: Conversation) -> Mind | None:
    if conversation.standalone:
        return mind_of(conversation.life) if conversation.life else None
    return conversation.mind


def send(conversation: Conversation, text: str, key: str = "", files: Mapping[str, str] = {}) -> list[Message]:
    """The message and its reply, which a worker will write. A repeat gives the first pair again."""
    check_question(text)
    with _turn(conversation):
        latest = list(conversation.messages.reverse()[:2])[::-1]
        busy = bool(latest) and latest[-1].unfinished
        if len(latest) == 2 and latest[0].text == text and (latest[0].key == key if key else busy):
            return latest
        if busy:
            raise Conflict(_("A reply is still being written. Wait for it, or stop it."))
        attached = [_attach(conversation, name, content) for name, content in files.items()]
        note = "\n".join(filter(None, [_hear(conversation, text), *(f"[Attached: {each}]" for each in attached)]))
        message = conversation.messages.create(
            role=Role.USER, text=text, note=note, key=key, tokens=estimate(text + note)
        )
        message.attachments.set(attached)
        reply = conversation.messages.create(
            role=Role.ASSISTANT,
            state=State.PENDING,
            language=str(translation.get_language()),
            claimed_at=timezone.now(),
        )
        conversation.title = conversation.title or clip(one_line(text[:500]), 40)
        conversation.updated_at = timezone.now()
        conversation.save(update_fields=["title", "updated_at"])
        wake_writer(reply.pk)
    return [message, reply]


def _attach(conversation: Conversation, name: str, text: str) -> Attachment:
    """Another file of the same name stays, and this one gets a number."""
    taken = dict(conversation.attachments.values_list("name", "text"))
    name = free_name(name, [other for other, kept in taken.items() if kept != text])
    return conversation.attachments.get_or_create(name=name, defaults={"text": text})[0]


def free_name(name: str, taken: Collection[str]) -> str:
    stem, suffix = os.path.splitext(name)
    numbered = (f"{stem[:200]} ({number}){suffix[:40]}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def retry(reply: Message) -> None:
    with _turn(reply.conversation):
        if reply != reply.conversation.messages.last() or reply.is_greeting:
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
        _feel(reply, ENDINGS[state])
        if previous and state == State.DONE:
            _count_only(reply, "")


@transaction.atomic
def rate(reply: Message, rating: str) -> None:
    """👍 is praise and 👎 a rebuke. The same again takes it back."""
    reply.rating = "" if rating == reply.rating else rating
    reply.save(update_fields=["rating"])
    if reply.rating:
        _feel(reply, Kind(rating))
    _count_only(reply, reply.rating)


def _count_only(reply: Message, rating: str) -> None:
    """Of all the ratings that this reply has had, in any attempt."""
    kinds = (Kind.PRAISE, Kind.REBUKE)
    ids = [f"chat:{reply.event_key}:{attempt}:{kind}" for attempt in range(reply.attempt + 1) for kind in kinds]
    with suppress(NotFound, Mind.DoesNotExist):
        for stimulus in Stimulus.objects.filter(mind=listener(reply.conversation), event_id__in=ids):
            set_retracted(stimulus, stimulus.event_id != event_id(reply, rating))


def containing(among: QuerySet[Conversation], query: str) -> QuerySet[Conversation]:
    for word in words_of(query):
        said = Message.objects.filter(has_word(word, "text")).values("conversation")
        among = among.filter(
            has_word(word, "title", "life_name", "life__name") | Q(life=word.lstrip("@")) | Q(pk__in=said)
        )
    return among


def as_markdown(conversation: Conversation) -> str:
    parts = [f"# {as_plain_text(str(conversation))}"]
    for message in conversation.messages.prefetch_related("attachments"):
        if message.role == Role.USER:
            attached = [f"*{_('Attached')}: {as_plain_text(each.name)}*" for each in message.attachments.all()]
            parts += [f"## {_('You')}", as_plain_text(with_plain_newlines(message.text)), *attached]
            continue
        parts.append(f"## {as_plain_text(conversation.speaker)}")
        for answer in message.answers:
            said = _contained(answer.get("answer", "")) or as_plain_text(answer.get("error", ""))
            parts.append(textwrap.indent(f"**{as_plain_text(answer['name'])}**\n\n{said}", "> ", lambda _line: True))
        parts += filter(None, [_contained(message.whole_text), message.error and f"*{as_plain_text(message.error)}*"])
    return "\n\n".join(parts) + "\n"


def _contained(markdown: str) -> str:
    return as_contained_markdown(with_plain_newlines(markdown))


def event_id(reply: Message, what: object) -> str:
    return f"chat:{reply.event_key}:{reply.attempt}:{what}"


def session_key(conversation: Conversation) -> str:
    return f"chat-{conversation.event_key}"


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


def _hear(conversation: Conversation, text: str) -> str:
    """Move the mind, and return the note for this turn."""
    if (mind := listener(conversation)) is None:
        return ""
    hear(mind, text, session=session_key(conversation))
    if conversation.life:
        return mood_note(conversation.life)
    with saved_language():
        return give_note(mind, SenseSettings.load(), mention_hint(text))


def _feel(reply: Message, kind: Kind) -> None:
    stimulus = Stimulus(event_id=event_id(reply, kind), kind=kind, session=session_key(reply.conversation))
    with suppress(NotFound, Mind.DoesNotExist):  # its life or its workspace has been deleted meanwhile
        if (mind := listener(reply.conversation)) and not mind.paused:
            record(mind, [stimulus], harness="chat")
