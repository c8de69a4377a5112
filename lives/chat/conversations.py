"""What a user does in a conversation. The page and the API both come through here."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from dsh_web.core.background import wake
from dsh_web.core.errors import Conflict, Disabled, NotFound
from dsh_web.core.language import saved_language
from dsh_web.core.llm.targets import target_for
from dsh_web.core.models import Purpose
from dsh_web.core.text import clip, one_line
from lives.chat.models import Conversation, Message
from lives.chat.prompts import estimate
from lives.consultation import check_question, mood_note
from lives.mentions import mention_hint
from lives.models import Life
from lives.records import mind_of
from senses.engine.state import Kind
from senses.log import record, set_retracted
from senses.messages import hear
from senses.models import Mind, SenseSettings, Stimulus
from senses.note import give_note
from senses.workspaces import Directory

State, Role = Message.State, Message.Role
ENDINGS = {State.DONE: Kind.TURN_DONE, State.STOPPED: Kind.TURN_STOPPED, State.FAILED: Kind.TURN_FAILED}


@transaction.atomic
def start(user: User, life: Life | None = None, mind: Mind | None = None) -> Conversation:
    if life is None:
        return Conversation.objects.create(user=user, mind=mind or Directory().default)
    conversation = Conversation.objects.create(user=user, life=life, life_name=life.name)
    greeting = life.greeting or _("Hello, this is %(name)s. What is on your mind?") % {"name": life.name}
    # With no tokens it stays out of the prompt: only a greeting of the life's own says anything about it.
    conversation.messages.create(role=Role.ASSISTANT, text=greeting, tokens=estimate(life.greeting))
    return conversation


def listener(conversation: Conversation) -> Mind | None:
    if conversation.standalone:
        return mind_of(conversation.life) if conversation.life else None
    return conversation.mind or Directory().default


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
        for name, content in files.items():
            conversation.attachments.update_or_create(name=name, defaults={"text": content})
        note = "\n".join(filter(None, [_hear(conversation, text), *(f"[Attached: {name}]" for name in files)]))
        message = conversation.messages.create(
            role=Role.USER, text=text, note=note, key=key, tokens=estimate(text + note)
        )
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


def retry(reply: Message) -> None:
    with _turn(reply.conversation):
        if reply != reply.conversation.messages.last() or not reply.language:  # a greeting has none
            raise Conflict(_("Only the last reply can be written again."))
        finished = Message.objects.filter(pk=reply.pk).exclude(state__in=Message.UNFINISHED)
        blank = {"text": "", "reasoning": "", "steps": [], "mentioned": [], "error": "", "rating": "", "tokens": 0}
        again = {"attempt": F("attempt") + 1, "revision": F("revision") + 1, "claimed_at": timezone.now()}
        if finished.update(state=State.PENDING, **blank, **again):
            wake_writer(reply.pk)


def stop(reply: Message) -> None:
    finish(reply, Message.objects.filter(pk=reply.pk, state__in=Message.UNFINISHED), State.STOPPED)


@transaction.atomic
def finish(reply: Message, row: QuerySet[Message], state: Message.State, **fields: object) -> None:
    """End the reply, unless someone else has, and let its mind feel how the turn went."""
    if row.update(state=state, revision=F("revision") + 1, claimed_at=None, **fields):
        _feel(reply, ENDINGS[state])


@transaction.atomic
def rate(reply: Message, rating: str) -> None:
    """👍 is praise and 👎 a rebuke. The same again takes it back."""
    reply.rating = "" if rating == reply.rating else rating
    reply.save(update_fields=["rating"])
    if reply.rating:
        _feel(reply, Kind(rating))
    ids = [event_id(reply, kind) for kind in (Kind.PRAISE, Kind.REBUKE)]
    for stimulus in Stimulus.objects.filter(mind=listener(reply.conversation), event_id__in=ids):
        set_retracted(stimulus, stimulus.kind != reply.rating)


def containing(among: QuerySet[Conversation], query: str) -> QuerySet[Conversation]:
    for word in query[:200].split():
        said = Message.objects.filter(text__icontains=word).values("conversation")
        among = among.filter(Q(title__icontains=word) | Q(life_name__icontains=word) | Q(pk__in=said))
    return among


def as_markdown(conversation: Conversation) -> str:
    parts = [f"# {conversation}"]
    for message in conversation.messages.all():
        parts.append(f"## {_('You') if message.role == Role.USER else conversation.speaker}")
        for answer in message.answers:
            said = f"**{answer['name']}**\n\n{answer.get('answer') or answer.get('error', '')}"
            parts.append("\n".join(f"> {line}".rstrip() for line in said.splitlines()))
        parts += filter(None, [message.whole_text, message.error and f"*{message.error}*"])
    return "\n\n".join(parts) + "\n"


def event_id(reply: Message, what: object) -> str:
    return f"chat:{reply.pk}:{reply.attempt}:{what}"


def session_key(conversation: Conversation) -> str:
    return f"chat-{conversation.pk}"


def wake_writer(reply_id: int) -> None:
    wake("lives.chat.tasks.write_reply", reply_id, queue="models")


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
    if (mind := listener(reply.conversation)) and not mind.paused:
        record(
            mind,
            [Stimulus(event_id=event_id(reply, kind), kind=kind, session=session_key(reply.conversation))],
            harness="chat",
        )
