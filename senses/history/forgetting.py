"""Forgetting old history, where the user has asked for that."""

from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from senses.engine.stimuli import Kind
from senses.history.log import locked
from senses.history.sessions import rebuild_session
from senses.history.settling import settle_mind
from senses.models import Mind, SenseSettings, Stimulus

#: These still bear on the present, however old they are. All else has faded within days.
LASTING = (Kind.TEMPERAMENT, Kind.LOOP_OPENED, Kind.LOOP_RESOLVED, Kind.LOOP_REOPENED)
AT_ONCE = 5000


def forget_old_history() -> int:
    days = SenseSettings.load().keep_days
    if days is None:
        return 0
    cutoff = timezone.now() - timedelta(days=days)
    return sum(_forget(mind, cutoff) for mind in Mind.objects.order_by("pk"))


def _forget(mind: Mind, cutoff: datetime) -> int:
    old = mind.stimuli.filter(at__lt=cutoff).exclude(kind__in=LASTING)
    if not old.exists():
        return 0
    settle_mind(mind)
    count = 0
    while ids := list(old.values_list("pk", flat=True)[:AT_ONCE]):
        with locked(mind):
            count += Stimulus.objects.filter(pk__in=ids).delete()[0]
    with locked(mind):
        mind.checkpoints.filter(at__lt=cutoff).delete()
        mind.notices.filter(at__lt=min(cutoff, timezone.now() - timedelta(weeks=2))).delete()
        mind.sessions.filter(last_at__lt=cutoff).delete()
        for key in mind.sessions.filter(started_at__lt=cutoff).values_list("key", flat=True):
            rebuild_session(mind, key)
        # So that catching up from a harness's log does not bring it back.
        Mind.objects.filter(Q(resumed_at=None) | Q(resumed_at__lt=cutoff), pk=mind.pk).update(resumed_at=cutoff)
    return count
