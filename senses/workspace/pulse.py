"""Turning a scan into samples of activity."""

import logging
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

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

logger = logging.getLogger(__name__)

#: No temperament needs more changes than this for full activity.
MOST_CHANGES = 1000
#: A file can be dated this many seconds before it was saved: a few thousandths on Linux, and two on FAT.
FILE_CLOCK_LAG = 2


def sample(mind: Mind) -> bool:
    """Whether there was anything to take in."""
    root = Path(str(mind.workspace))
    now = timezone.now()
    room = Room.objects.get_or_create(mind=mind)[0]
    try:
        found = _scan_for_news(root, room, now.timestamp())
    except InterruptedError:
        logger.debug("The scan of %s was given up, since the app is stopping.", root)
        return False
    except OSError as error:
        problem = _("%(path)s cannot be scanned: %(why)s.") % {"path": root, "why": error.strerror}
        if problem != room.scan_problem:
            logger.warning("%s cannot be scanned: %s", root, error.strerror)
        Room.objects.filter(mind=mind).update(scan_problem=problem)
        return False
    # Another worker may have taken in the same changes while this one scanned.
    unclaimed_room = Room.objects.filter(mind=mind, scanned_at=room.scanned_at)
    if _is_unchanged(mind, room, found) and not _missed_scans(room, now) and not _was_active(mind, now):
        unclaimed_room.update(scanned_at=now)
        return False
    state = replay.state_at(mind, now)  # before the lock: with a backlog that is not settled yet, this takes long
    with locked(mind):
        if unclaimed_room.exists():
            _take_in(mind, room, state, found, now)
    return True


def _scan_for_news(root: Path, room: Room, now: float) -> Scan:
    """Scans overlap, since a save just after the last one may be dated before it. What that one saw is left out."""
    since = room.scanned_at.timestamp() if room.scanned_at else 0
    remembers_all = len(room.change_times) < MOST_CHANGES
    if remembers_all:
        since -= FILE_CLOCK_LAG
    found = scan(root, max(since, now - DAY), now)
    new_times = Counter(found.times) - Counter(room.change_times)
    found.times = list(new_times.elements())
    return found


def _is_unchanged(mind: Mind, room: Room, found: Scan) -> bool:
    if found.times or room.change_times or room.scan_problem:
        return False
    if found.file_count != room.file_count or found.truncated != room.truncated:
        return False
    return bool(_newest_files(mind, found) == room.recent_changes)


def _missed_scans(room: Room, now: datetime) -> bool:
    return room.scanned_at is None or (now - room.scanned_at).total_seconds() > 2 * settings.PULSE_SECONDS


def _was_active(mind: Mind, now: datetime) -> bool:
    """Whether the last sample was above zero, so that a zero has to follow it."""
    samples = replay.counted(mind).filter(kind=Kind.ACTIVITY, at__lte=now)
    return bool(samples.order_by("-at", "-level").values_list("level", flat=True).first())


def _take_in(mind: Mind, room: Room, state: State, found: Scan, now: datetime) -> None:
    at = now.timestamp()
    deleted = 0 if found.truncated else max(0, room.file_count - found.file_count)
    changes = found.times + [at] * deleted
    recent = sorted(time for time in room.change_times + changes if at - HALF_HOUR < time <= at)[-MOST_CHANGES:]
    samples = _missed_slots(mind, state, found.times, slot_of(at)) if _missed_scans(room, now) else []
    level = _level(state, len(recent))
    # The first sample is kept even if it is zero, to say how long the room has been quiet.
    is_first = room.scanned_at is None and found.newest
    if level or state.level or samples or is_first:
        newest = max([*changes, *recent, *(change.modified for change in found.newest[:1])], default=None)
        samples.append(_sample(f"pulse:{at:.6f}", now, len(changes), level, newest))
    record(mind, samples)
    Room.objects.filter(mind=mind).update(
        scanned_at=now,
        file_count=found.file_count,
        truncated=found.truncated,
        recent_changes=_newest_files(mind, found),
        change_times=recent,
        scan_problem="",
    )


def _newest_files(mind: Mind, found: Scan) -> list[dict[str, Any]]:
    root = Path(str(mind.workspace))
    return [
        {
            "path": storable(change.path.relative_to(root).as_posix()),
            "size": change.size,
            "modified": datetime.fromtimestamp(change.modified, UTC).isoformat(timespec="milliseconds"),
        }
        for change in found.newest
    ]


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
