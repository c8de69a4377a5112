"""Turning a scan into samples of activity."""

from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core.text import storable
from senses.engine.recent import slot_of
from senses.engine.state import DAY, HALF_HOUR, Kind, State
from senses.history import replay
from senses.history.log import locked, record
from senses.models import Mind, Room, Stimulus
from senses.workspace.scan import Scan, scan

#: No temperament needs more changes than this for full activity.
MOST_CHANGES = 1000


def sample(mind: Mind) -> None:
    root, now = Path(str(mind.workspace)), timezone.now()
    room = Room.objects.get_or_create(mind=mind)[0]
    since = max(now.timestamp() - DAY, room.scanned_at.timestamp() if room.scanned_at else 0)
    try:
        found = scan(root, since, now.timestamp())
    except InterruptedError:
        return
    except OSError as error:
        problem = _("%(path)s cannot be scanned: %(why)s.") % {"path": root, "why": error.strerror}
        Room.objects.filter(mind=mind).update(scan_problem=problem)
        return
    state = replay.state_at(mind, now)  # before the lock: with a backlog that is not settled yet, this takes long
    with locked(mind):
        # Another worker may have taken in the same changes while this one scanned.
        if Room.objects.filter(mind=mind, scanned_at=room.scanned_at).exists():
            _take_in(mind, room, state, found, now, since)


def _take_in(mind: Mind, room: Room, state: State, found: Scan, now: datetime, since: float) -> None:
    at = now.timestamp()
    deleted = 0 if found.truncated else max(0, room.file_count - found.file_count)
    changes = found.times + [at] * deleted
    recent = sorted(time for time in room.change_times + changes if at - HALF_HOUR < time <= at)[-MOST_CHANGES:]
    missed = room.scanned_at is None or at - since > 2 * settings.PULSE_SECONDS
    samples = _missed_slots(mind, state, found.times, slot_of(at)) if missed else []
    level = _level(state, len(recent))
    # The first sample is kept even if it is zero, to say how long the room has been quiet.
    if level or state.level or samples or (room.scanned_at is None and found.newest):
        newest = max([*changes, *recent, *(change.modified for change in found.newest[:1])], default=None)
        samples.append(_sample(f"pulse:{at:.6f}", now, len(changes), level, newest))
    record(mind, samples)
    listed = [
        {
            "path": storable(change.path.relative_to(str(mind.workspace)).as_posix()),
            "size": change.size,
            "modified": datetime.fromtimestamp(change.modified, UTC).isoformat(timespec="milliseconds"),
        }
        for change in found.newest
    ]
    Room.objects.filter(mind=mind).update(
        scanned_at=now,
        file_count=found.file_count,
        truncated=found.truncated,
        recent_changes=listed,
        change_times=recent,
        scan_problem="",
    )


def _missed_slots(mind: Mind, state: State, times: list[float], present: int) -> list[Stimulus]:
    """A sample for each past half hour that had changes while nobody was looking."""
    slots = defaultdict(list)
    for time in times:
        slots[slot_of(time)].append(time)
    start = datetime.fromtimestamp(min(slots, default=present), UTC)
    sampled = mind.stimuli.filter(kind=Kind.ACTIVITY, at__gte=start).values_list("at", flat=True)
    filled = {present, *(slot_of(at.timestamp()) for at in sampled)}
    return [
        _sample(f"slot:{slot}", datetime.fromtimestamp(slot, UTC), len(within), _level(state, len(within)), max(within))
        for slot, within in slots.items()
        if slot not in filled
    ]


def _level(state: State, changes: int) -> float:
    return min(1.0, changes / state.temperament.pulse.full_changes)


def _sample(event_id: str, at: datetime, count: int, level: float, newest: float | None) -> Stimulus:
    since = None if newest is None else datetime.fromtimestamp(newest, UTC)
    return Stimulus(event_id=event_id, kind=Kind.ACTIVITY, at=at, count=count, level=level, since=since)
