"""Keeping each session's summary in step with the log. Call the writing functions with the mind's lock held."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from django.utils import timezone

from senses.engine.stuck import Episode
from senses.engine.work import Work
from senses.history import replay
from senses.models import Mind, Session, Stimulus

#: An episode that is first heard of later than this is history, and gets no nudge.
LATEST_NEWS = timedelta(minutes=10)

_to_rebuild: ContextVar[set[tuple[Mind, str]] | None] = ContextVar("to_rebuild", default=None)


def add_to_sessions(mind: Mind, stimuli: Iterable[Stimulus], harness: str, *, past: bool) -> None:
    by_session = defaultdict(list)
    for stimulus in stimuli:
        if stimulus.session:
            by_session[stimulus.session].append(stimulus)
    if not by_session:
        return
    known = {session.key: session for session in mind.sessions.filter(key__in=by_session)}
    for key, added in by_session.items():
        session = known.get(key) or Session(mind=mind, key=key, harness=harness, is_empty=True)
        in_order = session.is_empty or min(stimulus.at for stimulus in added) > session.last_at
        if in_order or (waiting := _to_rebuild.get()) is None:
            _summarise(session, added if in_order else None, past=past)
        else:
            waiting.add((mind, key))


@contextmanager
def gathering_late_sessions() -> Iterator[set[tuple[Mind, str]]]:
    """A long log may come after its own live events. Its session is then left for the caller to rebuild, once."""
    waiting: set[tuple[Mind, str]] = set()
    token = _to_rebuild.set(waiting)
    try:
        yield waiting
    finally:
        _to_rebuild.reset(token)


def rebuild_session(mind: Mind, key: str) -> None:
    """After one of its stimuli has changed."""
    for session in mind.sessions.filter(key=key):
        _summarise(session, None, past=False)


def _summarise(session: Session, appended: list[Stimulus] | None, *, past: bool) -> None:
    """With nothing `appended`, it is worked out again from its start."""
    work = session.work
    earlier = {(episode.key, episode.since) for episode in work.stuck.lasting}
    from_start = appended is None or session.is_empty
    if appended is None:
        work = Work()
        stimuli = replay.in_order(replay.counted(session.mind).filter(session=session.key))
    else:
        stimuli = replay.sorted_for_engine(appended)
    times = []
    for stimulus in stimuli:
        work.apply(stimulus)
        times.append(stimulus.at)
    session.is_empty = not times  # all of it has been taken back
    if times:
        session.started_at = _time(times[0]) if from_start else session.started_at
        session.last_at = _time(times[-1])
    for episode in work.stuck.lasting:
        is_history = past or timezone.now() - _time(episode.last) > LATEST_NEWS
        if is_history and (episode.key, episode.since) not in earlier:
            session.nudged[episode.key] = episode.last
    session.work = work
    ends = [episode.until for episode in work.stuck.episodes_by(float("inf")) if episode.until]
    session.stuck_until = _time(max(ends)) if ends else None
    session.save()


def lasting_episodes(mind: Mind, at: float) -> list[Episode]:
    """Of all its sessions, as they stood at that time. The newest is first."""
    summaries = Session.objects.filter(mind_id=mind.pk, stuck_until__gt=_time(at)).values_list("summary", flat=True)
    lasting = [
        replace(episode, until=None)
        for summary in summaries
        for episode in Session(summary=summary).work.stuck.episodes_by(at)
        if episode.noticed <= at and (episode.until is None or episode.until > at)
    ]
    return sorted(lasting, key=lambda episode: -episode.noticed)


def _time(at: float) -> datetime:
    return datetime.fromtimestamp(at, UTC)
