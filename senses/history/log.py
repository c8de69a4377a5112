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
from dsh_web.core.bulk import insert_all
from dsh_web.core.errors import Conflict, NotFound
from dsh_web.core.task_names import Task
from senses.engine.state import Kind
from senses.history.intake import note_heard
from senses.history.sessions import LATEST_NEWS, add_to_sessions, rebuild_session
from senses.models import Checkpoint, Mind, Stimulus
from senses.perception.hearing import Heard

#: After a change this far back, reads would be slow until the next settle, so one is asked for at once.
LONG_AGO = timedelta(hours=2)
#: A log's line can be stamped a little after the hook for the same thing has arrived.
SLACK = timedelta(seconds=2)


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


def record(mind: Mind, stimuli: Sequence[Stimulus], *, harness: str = "api", past: bool = False) -> int:
    """Append those that are new, and say how many. A missing or future time becomes now.

    `harness` names any session that they begin. An episode that is found in the `past` gets no nudge.
    """
    with locked(mind) as current:
        now = timezone.now()
        arrivals = current.arrivals
        ids = [stimulus.event_id for stimulus in stimuli]
        seen = set(Stimulus.objects.filter(mind=mind, event_id__in=ids).values_list("event_id", flat=True))
        fresh = []
        for stimulus in _without_copies(mind, stimuli):
            if stimulus.event_id in seen:
                continue
            seen.add(stimulus.event_id)
            stimulus.mind_id = mind.pk
            if stimulus.at is None or stimulus.at > now:
                arrivals += 1
                stimulus.at = now
                stimulus.arrival = arrivals
            stimulus.live = not past and now - stimulus.at <= LATEST_NEWS
            fresh.append(stimulus)
        if fresh:
            insert_all(fresh)
            _outdate(mind, min(stimulus.at for stimulus in fresh), arrivals - current.arrivals)
            add_to_sessions(mind, fresh, harness, past=past)
    return len(fresh)


def _without_copies(mind: Mind, stimuli: Sequence[Stimulus]) -> Sequence[Stimulus]:
    """A copy keeps its original's time. A later one with the same fingerprint is a model using a call's id again."""
    prints = [stimulus.fingerprint for stimulus in stimuli if stimulus.fingerprint and stimulus.at]
    if not prints:
        return stimuli
    stored = Stimulus.objects.filter(mind=mind, fingerprint__in=prints).values_list("fingerprint", "at")
    latest = dict(sorted(stored))
    return [
        stimulus
        for stimulus in stimuli
        if not (stimulus.at and stimulus.fingerprint in latest and stimulus.at <= latest[stimulus.fingerprint] + SLACK)
    ]


def set_retracted(stimulus: Stimulus, retracted: bool) -> None:
    if not stimulus.retractable:
        raise Conflict(_("A change of temperament or of an open loop cannot be taken back alone."))
    with locked(stimulus.mind):
        Stimulus.objects.filter(pk=stimulus.pk).update(retracted=retracted)
        _changed(stimulus)


def correct_heard(message: Stimulus, kind: str) -> None:
    """The mind becomes what it would have been, had this been heard in the message."""
    note_heard(message, Heard(kind, 1.0, ("corrected",)))
    with locked(message.mind):
        message.save(update_fields=["detail", "strength", "cues"])
        _changed(message)


def take_lift_away(mind: Mind, loop_key: str) -> None:
    """A loop that is reopened was not really resolved. The past still shows it closed, but without the relief."""
    for stimulus in mind.stimuli.filter(kind=Kind.LOOP_RESOLVED, detail=loop_key, strength__gt=0):
        Stimulus.objects.filter(pk=stimulus.pk).update(strength=0)
        _outdate(mind, stimulus.at)


def _changed(stimulus: Stimulus) -> None:
    _outdate(stimulus.mind, stimulus.at)
    rebuild_session(stimulus.mind, stimulus.session)


def pull_back(mind: Mind, stimuli: QuerySet[Stimulus]) -> None:
    """Before logging what must follow these: if the clock has been set back, they would come after it."""
    now = timezone.now()
    if stimuli.filter(at__gt=now).update(at=now):
        _outdate(mind, now)


def _outdate(mind: Mind, since: datetime, arrivals: int = 0) -> None:
    Checkpoint.objects.filter(mind=mind, at__gte=since).delete()
    Mind.objects.filter(pk=mind.pk).update(unsettled=True, arrivals=F("arrivals") + arrivals)
    if timezone.now() - since > LONG_AGO:
        wake(Task.SENSES_SETTLE_MIND, mind.pk)
