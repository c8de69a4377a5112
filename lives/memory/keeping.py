"""Storing, changing and forgetting memories. None of it waits for a model."""

import hashlib
import uuid
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Length
from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.errors import Problem, TooLarge
from lives.chat.models import Conversation, Message
from lives.memory.audiences import NOWHERE, Asker
from lives.memory.embedding import wake_embedder
from lives.memory.models import Memory, OffTheRecord, Origin, Pause, Vector
from lives.models import Consultation, Life
from senses.models import Mind

#: Pinned memories go with every message, so together they must leave room for it.
PINNED_CHARS = 10_000
THREAD_LENGTH = 2**22
BEGINNING = datetime.min.replace(tzinfo=UTC)


def check_text(text: str) -> None:
    if len(text) > limits.QUESTION_CHARS:
        raise TooLarge(_("A memory is limited to %(limit)s characters.") % {"limit": f"{limits.QUESTION_CHARS:,}"})
    if not text.strip():
        raise Problem(_("Write something first."))


def store(life: Life, threaded: Iterable[tuple[str, Memory]]) -> list[Memory]:
    """Each memory goes to the end of the thread named with it. With no name, it has no neighbours."""
    next_places: dict[str, int] = {}
    memories = []
    for thread, memory in threaded:
        if not thread or thread not in next_places:
            next_places[thread] = _next_place(life, thread)
        memory.life = life
        memory.place = next_places[thread]
        next_places[thread] += 1
        memory.redact_and_index()
        memories.append(memory)
    with transaction.atomic():
        Memory.objects.bulk_create(memories, batch_size=500)
        if any(memory.pinned for memory in memories):
            _check_pinned(life.id)
    if memories:
        wake_embedder()
    return memories


def _next_place(life: Life, thread: str) -> int:
    digest = hashlib.sha256((thread or uuid.uuid4().hex).encode()).digest()
    first = int.from_bytes(digest[:5]) * THREAD_LENGTH
    if not thread:
        return first
    in_thread = life.memories.filter(place__gte=first, place__lt=first + THREAD_LENGTH)
    last: int | None = in_thread.aggregate(last=Max("place"))["last"]
    return first if last is None else last + 1


def _check_pinned(life_id: str) -> None:
    pinned = Memory.objects.filter(life=life_id, pinned__in=[True])
    if pinned.aggregate(size=Sum(Length("text"), default=0))["size"] > PINNED_CHARS:
        message = _("A life's pinned memories are limited to %(limit)s characters in all. Unpin or shorten one.")
        raise TooLarge(message % {"limit": f"{PINNED_CHARS:,}"})


def add_note(life: Life, text: str, *, pinned: bool = False, conversation: Conversation | None = None) -> Memory:
    """One from a conversation is as private as that. Any other is for everyone."""
    check_text(text)
    note = Memory(text=text, source="note", pinned=pinned)
    if conversation:
        note.conversation = conversation
        note.user_id = conversation.user_id
    return store(life, [("", note)])[0]


@transaction.atomic
def change(memory: Memory, **fields: object) -> None:
    if fields.get("text", memory.text) != memory.text:
        memory.quotations.all().delete()
    said = (memory.speaker, memory.text)
    for name, value in fields.items():
        setattr(memory, name, value)
    check_text(memory.text)
    memory.redact_and_index()
    memory.save()
    if (memory.speaker, memory.text) != said:
        Vector.objects.filter(memory=memory).delete()
        wake_embedder()
    if memory.pinned:
        _check_pinned(memory.life_id)


def is_off_the_record(conversation: Conversation) -> bool:
    return OffTheRecord.objects.filter(conversation=conversation).exists()


@transaction.atomic
def take_off_the_record(conversation: Conversation) -> None:
    OffTheRecord.objects.get_or_create(conversation=conversation)
    conversation.memories.all().delete()


@transaction.atomic
def put_on_the_record(conversation: Conversation) -> None:
    was_off, _counts = OffTheRecord.objects.filter(conversation=conversation).delete()
    present = Q(pk=conversation.life_id) | Q(seat__conversation=conversation)
    if was_off:
        for life in Life.objects.filter(present, memory=True).distinct():
            _keep_turns(life, _heard_by(life, conversation))


def _heard_by(life: Life, conversation: Conversation) -> QuerySet[Message]:
    """At a round table, that is its own replies and the user's messages that they answer."""
    if not conversation.is_table:
        return conversation.messages.all()
    said = conversation.messages.filter(role=Message.Role.USER, pk__lt=OuterRef("pk"))
    own = conversation.messages.filter(seat__life=life)
    answered = own.annotate(asked=Subquery(said.order_by("-pk").values("pk")[:1])).values("asked")
    return conversation.messages.filter(Q(seat__life=life) | Q(pk__in=answered, move=""))


def keep_turn(life: Life | None, message: Message) -> None:
    """A user's message, or a reply of this life's that has ended. One that was written again replaces its memory."""
    if life and life.memory:
        life.memories.filter(message=message).delete()
        _keep_turns(life, Message.objects.filter(pk=message.pk))


def _keep_turns(life: Life, messages: QuerySet[Message]) -> None:
    kept = Memory.objects.filter(message=OuterRef("pk"), life=life)
    new = messages.filter(~Exists(kept), state=Message.State.DONE, conversation__off_the_record=None)
    threaded = []
    for message in new.select_related("conversation__user").order_by("pk"):
        if message.is_greeting or not message.whole_text.strip():
            continue
        conversation = message.conversation
        is_users = message.role == Message.Role.USER
        memory = Memory(
            text=message.whole_text,
            speaker=conversation.user.get_username() if is_users else life.name,
            at=message.at,
            source="conversation",
            user=conversation.user,
            conversation=conversation,
            message=message,
        )
        threaded.append((f"conversation:{conversation.event_key}", memory))
    store(life, threaded)


def keep_consultations(consultations: Sequence[Consultation], asker: Asker) -> None:
    """Inside the transaction that stores their answers. What was deleted meanwhile is passed over."""
    remembering = [each for each in consultations if each.life.memory]
    if asker == NOWHERE and not remembering:
        return
    stored = Consultation.objects.filter(pk__in=[each.pk for each in consultations if each.pk])
    conversation = Conversation.objects.filter(pk=asker.conversation_id or 0).first()
    mind = Mind.objects.filter(pk=asker.mind_id or 0).first()
    from_chat = asker.conversation_id is not None
    Origin.objects.bulk_create(
        Origin(consultation_id=pk, mind=mind, conversation=conversation, from_chat=from_chat)
        for pk in stored.values_list("pk", flat=True)
    )
    for each in remembering:
        _keep_consultations(each.life, stored.filter(life=each.life))


def _keep_consultations(life: Life, consultations: QuerySet[Consultation]) -> None:
    answered = consultations.filter(finished=True, error="", memories=None)
    on_record = answered.filter(origin__conversation__off_the_record=None)
    threaded = []
    for asked in on_record.select_related("origin__conversation").order_by("pk"):
        origin = getattr(asked, "origin", None) or Origin()
        if origin.from_chat and not origin.conversation:
            continue
        for speaker, text in (("", asked.question), (life.name, asked.answer)):
            memory = Memory(text=text, speaker=speaker, at=asked.at, source="consultation", consultation=asked)
            if origin.conversation:  # its question may be the user's private words
                memory.conversation = origin.conversation
                memory.user_id = origin.conversation.user_id
            else:
                memory.mind_id = origin.mind_id
            threaded.append((f"consultation:{asked.pk}", memory))
    store(life, threaded)


def follow_switch(life: Life) -> None:
    """After `life.memory` has changed. Turning it on takes in the past. Turning it off deletes nothing."""
    if not life.memory:
        Pause.objects.update_or_create(life=life, defaults={"since": timezone.now()})
        return
    since = Pause.objects.filter(life=life).values_list("since", flat=True).first() or BEGINNING
    for conversation in Conversation.objects.filter(Q(life=life) | Q(seats__life=life)).distinct().order_by("pk"):
        _keep_turns(life, _heard_by(life, conversation).filter(at__gte=since))
    _keep_consultations(life, life.consultations.filter(at__gte=since))
