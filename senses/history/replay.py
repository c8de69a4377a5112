"""Reading a mind's state from its log, starting at the last checkpoint."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import chain, groupby, islice
from operator import attrgetter, itemgetter
from typing import Any

from django.db.models import QuerySet

from senses.engine import state as engine
from senses.engine.playback import play
from senses.engine.state import Kind, State
from senses.engine.stimuli import Call
from senses.engine.temperament import DEFAULT, Temperament
from senses.models import Checkpoint, Mind, Stimulus

#: The first three give the log's order.
COLUMNS = (
    *("at", "arrival", "event_id", "id", "kind", "detail", "level", "since"),
    *("session", "agent", "strength", "cues", "call"),
)


@lru_cache(maxsize=64)
def logged_temperament(detail: str) -> Temperament:
    return DEFAULT.changed(json.loads(detail))


def counted(mind: Mind) -> QuerySet[Stimulus]:
    return Stimulus.objects.filter(mind_id=mind.pk, retracted=False)


def in_order(stimuli: QuerySet[Stimulus]) -> Iterator[engine.Stimulus]:
    """Ties are broken here and not in SQL, where PostgreSQL's collation would give another order than SQLite's."""
    rows = stimuli.order_by("at").values_list(*COLUMNS, named=True)
    for _at, tied in groupby(rows.iterator(chunk_size=2000), itemgetter(0)):
        yield from map(_for_engine, sorted(tied))


def levels_in_order(stimuli: QuerySet[Stimulus]) -> list[engine.Stimulus]:
    """As `in_order`, but cheaper: each has only its time, kind and level."""
    rows = sorted(stimuli.values_list(*COLUMNS[:3], "kind", "level"))
    return [engine.Stimulus(at.timestamp(), kind, level=level) for at, _arrival, _id, kind, level in rows]


def sorted_for_engine(stimuli: Iterable[Stimulus]) -> Iterator[engine.Stimulus]:
    """As `in_order`, for those that are at hand."""
    return map(_for_engine, sorted(stimuli, key=attrgetter(*COLUMNS[:3])))


def _for_engine(row: Any) -> engine.Stimulus:
    at = row.at.timestamp()
    # Activity that was sent as an event names no file time: it is itself the change.
    since = at if row.level else None
    if row.since:
        since = row.since.timestamp()
    return engine.Stimulus(
        at,
        row.kind,
        row.detail,
        row.level,
        since=since,
        temperament=logged_temperament(row.detail) if row.kind == Kind.TEMPERAMENT else None,
        id=row.id,
        session=row.session,
        agent=row.agent,
        strength=row.strength,
        cues=tuple(row.cues.split()),
        call=Call(**row.call) if row.call else None,
    )


def checkpoints(mind: Mind) -> "QuerySet[Checkpoint, tuple[datetime, dict[str, Any], int, str]]":
    return Checkpoint.objects.filter(mind_id=mind.pk).values_list("at", "state", "temperament", "temperament__detail")


def resume(mind: Mind, start: datetime, end: datetime) -> tuple[State, int, Iterator[engine.Stimulus]]:
    """The latest known state at or before `start`, its temperament's entry, and the stimuli from there to `end`."""
    for at, data, entry, constants in checkpoints(mind).filter(at__lte=start).order_by("-at")[:1]:
        later = counted(mind).filter(at__range=(at + timedelta.resolution, end))
        return State.load(logged_temperament(constants), data), entry, in_order(later)
    first = counted(mind).filter(kind=Kind.TEMPERAMENT).earliest("at", "arrival")
    pending = in_order(counted(mind).filter(at__lte=end))
    earliest = list(islice(pending, 1))
    began = min([mind.created_at.timestamp(), *(stimulus.at for stimulus in earliest)])
    return State.begin(logged_temperament(first.detail), began), first.pk, chain(earliest, pending)


def states_at(mind: Mind, times: list[datetime]) -> Iterable[State]:
    state, _entry, stimuli = resume(mind, times[0], times[-1])
    for at, found in zip(times, play(state, stimuli, [at.timestamp() for at in times]), strict=True):
        found.at = at.timestamp()  # before it began, a mind is as it starts
        yield found


def state_at(mind: Mind, at: datetime) -> State:
    [state] = states_at(mind, [at])
    return state


def states_on_the_hour(mind: Mind, times: list[datetime]) -> Iterator[State]:
    """As `states_at`, for times that are whole hours of UTC. Each hour has its checkpoint, so little is replayed."""
    saved = Checkpoint.objects.filter(mind_id=mind.pk, at__gt=times[0], at__lte=times[-1])
    rows = list(saved.order_by("at").values_list("at", "state", "temperament"))
    entries = dict(Stimulus.objects.filter(pk__in={row[2] for row in rows}).values_list("pk", "detail"))
    stamps = [row[0] for row in rows]
    covered = bisect_left(times, stamps[-1]) if rows else 0
    first = bisect_left(times, stamps[0]) if rows else 0
    yield from states_at(mind, times[:first]) if first else ()
    for at in times[first:covered]:
        _at, data, entry = rows[bisect_right(stamps, at) - 1]
        yield State.load(logged_temperament(entries[entry]), data).later(at.timestamp())
    yield from states_at(mind, times[covered:])
