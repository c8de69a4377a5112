"""Saving checkpoints: the latest, and one for each hour that had stimuli.

A checkpoint stands at a stimulus, never at the time of settling, so a read does the same arithmetic with it or without.
"""

from datetime import UTC, datetime, timedelta
from itertools import groupby

from django.utils import timezone

from dsh_web.core.background import stopping
from senses.engine.state import Kind
from senses.history import replay
from senses.history.log import locked
from senses.models import Checkpoint, Mind

#: Stimuli for one transaction. A long backlog must not keep other writers waiting.
STRIDE = 5000
#: A writer in another process tries SQLite's lock every 0.1 s, and would never find it free between two strides.
PAUSE_SECONDS = 0.12


def settle_mind(mind: Mind) -> None:
    while not _settle_stride(mind) and not stopping.wait(PAUSE_SECONDS):
        pass


def _settle_stride(mind: Mind) -> bool:
    """Whether it reached the present."""
    with locked(mind) as mind:
        if not mind.unsettled:
            return True
        now = timezone.now()
        last = mind.checkpoints.filter(at__lte=now).order_by("-at").values_list("at", flat=True).first()
        later = replay.counted(mind).filter(at__gt=last) if last else replay.counted(mind)
        stride_end = later.order_by("at").values_list("at", flat=True)[STRIDE : STRIDE + 1]
        end = min([now, *stride_end])
        state, entry, stimuli = replay.resume(mind, end, end)
        fresh = []
        for _hour, within in groupby(stimuli, lambda stimulus: stimulus.at // 3600):
            for stimulus in within:
                state.apply(stimulus)
                if stimulus.kind == Kind.TEMPERAMENT:
                    entry = stimulus.id
            at = datetime.fromtimestamp(stimulus.at, UTC)
            fresh.append(Checkpoint(mind=mind, at=at, temperament_id=entry, state=state.dump()))
        if fresh:
            hour = fresh[0].at.replace(minute=0, second=0, microsecond=0)
            mind.checkpoints.filter(at__gte=hour, at__lt=max(hour + timedelta(hours=1), fresh[-1].at)).delete()
            Checkpoint.objects.bulk_create(fresh)
        if not later.filter(at__gt=end).exists():
            Mind.objects.filter(pk=mind.pk).update(unsettled=False)
        return end == now
