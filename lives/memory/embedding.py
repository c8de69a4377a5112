"""Giving each memory its vector, in the background. Until it has one, it is found by its words."""

import logging
import uuid

from django.db import transaction

from dsh_web.core.background import take_turn, wake
from dsh_web.core.claims import Claim, held
from dsh_web.core.llm.parts import Interrupted, ModelError, Target
from dsh_web.core.llm.targets import target_or_none
from dsh_web.core.llm.transport import Deadline
from dsh_web.core.models import Purpose
from dsh_web.core.task_names import Task
from lives.memory.meaning import name_of, note_failure, vectors_of
from lives.memory.models import Memory, Vector, VectorIndex

logger = logging.getLogger(__name__)

#: The most that Qwen's endpoint takes at once.
BATCH = 10
BATCH_SECONDS = 120
RETRY_SECONDS = 60
#: How endpoints refuse a text that is too long, or that their filter stops. llama.cpp's is the 500.
TEXT_REFUSED = (400, 413, 422, 500)
TRIAL = "Hello"


def wake_embedder() -> None:
    """After memories were added or changed."""
    if VectorIndex.objects.exclude(model="").exists():
        wake(Task.MEMORY_EMBED, queue="models")


def wake_if_due() -> None:
    """From the sweep: another model has been picked, or it is time to look for what was missed."""
    wanted = name_of(target_or_none(Purpose.EMBEDDING))
    present = VectorIndex.objects.values_list("model", flat=True).first() or ""
    if wanted != present or (wanted and take_turn("embedding", RETRY_SECONDS)):
        wake(Task.MEMORY_EMBED, queue="models")


def embed_pending() -> None:
    """Only one worker does this at a time."""
    VectorIndex.load()
    holder = uuid.uuid4().hex
    claim = Claim(VectorIndex.objects.filter(holder=holder))
    with transaction.atomic():
        if not VectorIndex.objects.exclude(held()).update(holder=holder):
            return
        claim.renew()
    try:
        _catch_up(claim)
    except Interrupted:
        logger.info("Embedding was interrupted, and will go on later")
    except ModelError as error:
        note_failure(error)
    finally:
        claim.rows.update(claimed_at=None)


def _catch_up(claim: Claim) -> None:
    target = target_or_none(Purpose.EMBEDDING)
    index = VectorIndex.load()
    is_new = index.model != name_of(target)
    if is_new:
        Vector.objects.all().delete()
        claim.renew(model=name_of(target), error="", failed_at=None)
    if target is None:
        return
    if is_new or index.error:
        _ask(target, [TRIAL], claim)
        claim.renew(error="", failed_at=None)
    pending = Memory.objects.filter(vector=None).order_by("-pk").only("speaker", "text")
    batch = list(pending[:BATCH])
    while batch and not claim.lost() and target == target_or_none(Purpose.EMBEDDING):
        _keep(batch, _vectors(target, batch, claim), claim)
        batch = list(pending.filter(pk__lt=batch[-1].pk)[:BATCH]) or list(pending[:BATCH])


def _ask(target: Target, texts: list[str], claim: Claim) -> list[bytes]:
    return vectors_of(target, texts, Deadline(BATCH_SECONDS, claim.lost))


def _words(memory: Memory) -> str:
    return f"{memory.speaker}: {memory.text}" if memory.speaker else memory.text


def _vectors(target: Target, memories: list[Memory], claim: Claim) -> list[bytes]:
    """A text that the endpoint refuses gets an empty one, and holds up no other."""
    try:
        return _ask(target, [_words(memory) for memory in memories], claim)
    except ModelError as error:
        if error.http_status not in TEXT_REFUSED:
            raise
        _ask(target, [TRIAL], claim)  # this raises if every text is refused
        if len(memories) > 1:
            return [_vectors(target, [memory], claim)[0] for memory in memories]
        logger.warning("Memory %d will be found by its words alone: HTTP %d", memories[0].pk, error.http_status)
        return [b""]


@transaction.atomic
def _keep(memories: list[Memory], vectors: list[bytes], claim: Claim) -> None:
    """But not for one that was edited or deleted while the model worked."""
    claim.renew()
    if claim.is_lost:
        return
    present = Memory.objects.select_for_update(no_key=True).filter(pk__in=[memory.pk for memory in memories])
    words = {memory.pk: _words(memory) for memory in present}
    Vector.objects.bulk_create(
        Vector(memory=memory, data=data)
        for memory, data in zip(memories, vectors, strict=True)
        if words.get(memory.pk) == _words(memory)
    )
