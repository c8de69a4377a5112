"""Finding memories by their meaning, if the user has picked an embedding model. NumPy is loaded only then."""

import logging
from datetime import timedelta
from functools import lru_cache

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core.llm.embeddings import embed
from dsh_web.core.llm.parts import ModelError, Target
from dsh_web.core.llm.targets import count_usage, target_or_none
from dsh_web.core.llm.transport import Deadline
from dsh_web.core.models import Purpose
from dsh_web.core.redaction import redact
from lives.memory.models import Memory, VectorIndex

logger = logging.getLogger(__name__)

#: Of a text, what is embedded. It is within the 512 tokens that small models take.
EMBEDDED_BYTES = 1200
#: A reply waits for this, so an endpoint that has failed is left alone for a while.
QUERY_SECONDS = 3
REST = timedelta(minutes=1)
#: Only this many of the newest memories are compared, which bounds the work however much a life remembers.
MOST_COMPARED = 10_000
MOST_NEAR = 100


def name_of(target: Target | None) -> str:
    """Vectors can be compared only if they come from the same model."""
    return f"{target.model} {target.url}" if target else ""


def vectors_of(target: Target, texts: list[str], patience: Deadline) -> list[bytes]:
    """Each has the length 1, and is packed as 16-bit floats."""
    import numpy

    beginnings = [text.encode()[:EMBEDDED_BYTES].decode(errors="ignore") for text in texts]
    embeddings, usage = embed(target, beginnings, patience)
    count_usage(Purpose.EMBEDDING, usage)
    return [(numpy.array(each) / (numpy.linalg.norm(each) or 1)).astype("<f2").tobytes() for each in embeddings]


def nearest(memories: QuerySet[Memory], text: str) -> dict[int, float]:
    """The places of those that are nearest in meaning, each with a score of up to 1."""
    query = _query_vector(text)
    if not query:
        return {}
    newest = memories.filter(vector__isnull=False).order_by("-pinned", "-at", "-id")
    rows = newest.values_list("place", "vector__data")[:MOST_COMPARED]
    vectors = {place: bytes(data) for place, data in rows if data}
    if any(len(data) != len(query) for data in vectors.values()):
        logger.warning("The embedding model has changed under its name, so the memories will be embedded again")
        VectorIndex.objects.update(model="")
        return {}
    return _scores(vectors, query) if vectors else {}


def _scores(vectors: dict[int, bytes], query: bytes) -> dict[int, float]:
    """Models differ in what similarity they give unrelated texts, so only the lead over the rest counts."""
    import numpy

    rows = numpy.frombuffer(b"".join(vectors.values()), "<f2").reshape(len(vectors), -1)
    similarities = rows.astype("f4") @ numpy.frombuffer(query, "<f2").astype("f4")
    usual = similarities.sum() / (len(vectors) + 1)  # the 1 lets a lone memory be near
    floor = max(usual, numpy.sort(similarities)[-MOST_NEAR:][0] if len(vectors) > MOST_NEAR else 0)
    leads = (similarities - floor).tolist()
    best = max(leads)
    return {place: lead / best for place, lead in zip(vectors, leads, strict=True) if lead > 0}


def _query_vector(text: str) -> bytes:
    """Empty if the search must go by words alone."""
    target = target_or_none(Purpose.EMBEDDING)
    if target is None or not text.strip():
        return b""
    now = timezone.now()
    if not VectorIndex.objects.filter(model=name_of(target)).exclude(failed_at__range=(now - REST, now)).exists():
        return b""
    try:
        return _embedded_once(target, redact(text))
    except ModelError as error:
        note_failure(error)
        return b""


@lru_cache(maxsize=1)
def _embedded_once(target: Target, text: str) -> bytes:
    """Several lives are often asked the same thing."""
    return vectors_of(target, [text], Deadline(QUERY_SECONDS))[0]


def note_failure(error: ModelError) -> None:
    if VectorIndex.objects.filter(error="").exists():
        logger.warning("The embedding model has failed: %s", error)
    VectorIndex.objects.update(error=str(error), failed_at=timezone.now())


def embedding_warning() -> str:
    for error in VectorIndex.objects.exclude(error="").values_list("error", flat=True):
        message = _("The embedding model has failed, so memories are found by their words alone. %(why)s")
        return message % {"why": error}
    return ""
