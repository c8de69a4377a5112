"""Writing to a mind's log. Every write holds the mind's row lock and drops the checkpoints that it outdates."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core.background import wake
from dsh_web.core.errors import Conflict, NotFound
from senses.engine.state import Kind
from senses.models import Checkpoint, Mind, Stimulus

#: After a change this far back, reads would be slow until the next settle, so one is asked for at once.
LONG_AGO = timedelta(hours=2)


@contextmanager
def locked(mind: Mind) -> Iterator[Mind]:
    """A transaction in which nothing else changes this mind, and the mind as it then is."""
    with transaction.atomic():
        if not (rows := list(Mind.objects.select_for_update(no_key=True).filter(pk=mind.pk))):
            raise NotFound(_("That mind has been removed."))
        yield rows[0]


def new_stimulus(kind: Kind, **fields: object) -> Stimulus:
    """One that happens here, and so has no id of a sender's."""
    return Stimulus(kind=kind, event_id=f"own:{uuid.uuid4().hex}", **fields)


def record(mind: Mind, stimuli: Sequence[Stimulus]) -> int:
    """Append those whose ids are new, and say how many. A missing or future time becomes now."""
    with locked(mind) as current:
        now, arrivals = timezone.now(), current.arrivals
        ids = [stimulus.event_id for stimulus in stimuli]
        seen = set(Stimulus.objects.filter(mind=mind, event_id__in=ids).values_list("event_id", flat=True))
        fresh = []
        for stimulus in stimuli:
            if stimulus.event_id in seen:
                continue
            seen.add(stimulus.event_id)
            stimulus.mind_id = mind.pk
            if stimulus.at is None or stimulus.at > now:
                arrivals += 1
                stimulus.at, stimulus.arrival = now, arrivals
            fresh.append(stimulus)
        if fresh:
            Stimulus.objects.bulk_create(fresh)
            _outdate(mind, min(stimulus.at for stimulus in fresh), arrivals - current.arrivals)
    return len(fresh)


def set_retracted(stimulus: Stimulus, retracted: bool) -> None:
    if not stimulus.retractable:
        raise Conflict(_("A change of temperament or of an open loop cannot be taken back alone."))
    with locked(stimulus.mind):
        Stimulus.objects.filter(pk=stimulus.pk).update(retracted=retracted)
        _outdate(stimulus.mind, stimulus.at)


def pull_back(mind: Mind, stimuli: QuerySet[Stimulus]) -> None:
    """Before logging what must follow these: if the clock has been set back, they would come after it."""
    now = timezone.now()
    if stimuli.filter(at__gt=now).update(at=now):
        _outdate(mind, now)


def _outdate(mind: Mind, since: datetime, arrivals: int = 0) -> None:
    Checkpoint.objects.filter(mind=mind, at__gte=since).delete()
    Mind.objects.filter(pk=mind.pk).update(unsettled=True, arrivals=F("arrivals") + arrivals)
    if timezone.now() - since > LONG_AGO:
        wake("senses.tasks.settle_mind", mind.pk)
