"""Following a harness's own logs, for what its live events lacked or what it did while the app was down."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone

from dsh_web.core.background import stopping, wake
from dsh_web.core.task_names import Task
from dsh_web.core.text import parse_json, storable
from dsh_web.core.traffic import give_way
from dsh_web.harness import contacts, logs
from dsh_web.harness.events import Event, take_in
from dsh_web.harness.models import FollowedLog
from dsh_web.harness.readers.base import Reader
from dsh_web.harness.readers.registry import READERS
from senses.history.log import locked
from senses.history.sessions import gathering_late_sessions, rebuild_session
from senses.history.settling import settle_mind
from senses.models import Mind
from senses.workspace.watching import Directory

#: A log can lag behind its hook, so it is looked at for a while longer.
FOLLOWED_FOR = timedelta(minutes=5)
RENEWED_AFTER = timedelta(minutes=1)
#: More unread bytes than this are left to a worker, so that a hook never waits for them.
READ_AT_ONCE = 500_000
#: A hook that comes during a batch waits for the database until that batch is stored.
BATCH = 50
#: Older reasoning is only archived.
RECENT = timedelta(days=7)


def follow(harness: str, path: Path, *, at_once: bool = True, session: str = "") -> None:
    name = str(path)
    if not path.is_absolute() or ".jsonl" not in path.suffixes or len(name) > 800 or storable(name) != name:
        return
    until = timezone.now() + FOLLOWED_FOR
    header = READERS[harness].header_for(path) | ({"session": session} if session else {})
    log = FollowedLog.objects.get_or_create(path=name, defaults={"harness": harness, "header": header, "until": until})[
        0
    ]
    if log.until is None or until - log.until > RENEWED_AFTER:
        FollowedLog.objects.filter(pk=log.pk).update(until=until)
    if at_once and _size(log) - log.offset <= READ_AT_ONCE:
        _read_on(log)
    elif at_once:
        wake(Task.HARNESS_CATCH_UP, queue="models")


def follow_all(reader: Reader) -> None:
    """The logs of the session that this reader has just heard from. Of its subagents', only those that have grown."""
    paths = reader.logs()
    others = FollowedLog.objects.filter(path__in=[str(path) for path in paths[1:]])
    finished = {log.path for log in others if _size(log) == log.offset}
    for path in paths:
        if str(path) not in finished:
            follow(reader.name, path, at_once=reader.needs_log_now, session=reader.session)


def read_followed(harness: str) -> None:
    for log in FollowedLog.objects.filter(harness=harness).exclude(until=None):
        if _size(log) - log.offset <= READ_AT_ONCE:
            _read_on(log)


def catch_up() -> None:
    for marker in (settings.DATA_DIR / "behind").glob("*.json"):
        with suppress(ValueError, LookupError, TypeError, FileNotFoundError):
            behind = parse_json(marker.read_bytes())
            reader = READERS[behind["harness"]]({"transcript_path": behind.get("path")})
            for path in logs.session_logs(behind["session"]) if "session" in behind else reader.logs():
                follow(reader.name, path, at_once=False)
        marker.unlink(missing_ok=True)
    for log in FollowedLog.objects.exclude(until=None):
        _read_on(log, in_background=True)
        if log.until and log.until < timezone.now() and not stopping.is_set():
            FollowedLog.objects.filter(pk=log.pk, until=log.until).update(until=None)


def _size(log: FollowedLog) -> int:
    return os.path.getsize(log.path) if os.path.isfile(log.path) else 0


def _read_on(log: FollowedLog, *, in_background: bool = False) -> None:
    size = _size(log)
    if size in (0, log.offset):
        return
    if size < log.offset:  # it was written anew
        log.offset = 0
        log.header = {}
    reader, natives = _open(log)
    with gathering_late_sessions() as late:
        for batch in logs.batches(reader.read(_politely(natives) if in_background else natives), BATCH):
            _take_in(log.harness, logs.without_adopted(batch) if log.harness == "dsh" else batch)
            if in_background:
                _settle()
            if stopping.is_set():
                break
    for mind, session in late:
        with locked(mind):
            rebuild_session(mind, session)
    if not stopping.is_set():
        contacts.remember(reader)
        FollowedLog.objects.filter(pk=log.pk).update(offset=log.offset, header=log.header)


def _open(log: FollowedLog) -> tuple[Reader, Iterator[Any]]:
    if log.harness == "dsh":
        session = logs.SessionLog(Path(log.path))
        return session.reader, _new_natives(log, session)
    log.header = READERS[log.harness].header_for(Path(log.path)) | log.header
    return READERS[log.harness](log.header), _new_lines(log)


def _politely(natives: Iterator[Any]) -> Iterator[Any]:
    for native in natives:
        give_way()
        yield native


def _settle() -> None:
    """Or each note would replay all that has been read so far."""
    for mind in Mind.objects.filter(unsettled=True):
        give_way()
        settle_mind(mind)


def _new_natives(log: FollowedLog, session: logs.SessionLog) -> Iterator[Any]:
    start = log.offset
    yield from session.own_natives(start)
    if session.damage and start and session.offset == start:  # that may not have been the start of a frame
        yield from session.own_natives()
    log.offset = session.offset


def _new_lines(log: FollowedLog) -> Iterator[Any]:
    with suppress(OSError), open(log.path, "rb") as file:
        file.seek(log.offset)
        for line, size in logs.lines_of(file):
            try:
                native = parse_json(line)
            except ValueError:
                if not line.endswith(b"\n"):  # still being written
                    return
                native = None
            log.offset += size
            if line.strip():
                yield native


def _is_forgotten(event: Event, directory: Directory) -> bool:
    mind = directory.owner(None, event.cwd)
    return bool(mind and mind.resumed_at and event.at and event.at < mind.resumed_at)


def _take_in(harness: str, events: list[Event]) -> None:
    cutoff, directory = timezone.now() - RECENT, Directory()
    events = [event for event in events if not _is_forgotten(event, directory)]
    take_in([event for event in events if event.at and event.at < cutoff], harness, past=True)
    take_in([event for event in events if not event.at or event.at >= cutoff], harness)
