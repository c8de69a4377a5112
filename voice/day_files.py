"""Mirroring the diary to `$DSH_HOME/inner-voice/YYYY-MM-DD.md`."""

import hashlib
import logging
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

from django.conf import settings
from django.db.models import Case, F, Q, Value, When
from django.utils import timezone
from django.utils.translation import gettext as _
from filelock import FileLock

from dsh_web.core.background import wake
from dsh_web.core.documents import Unreadable, decode
from dsh_web.core.files import write_atomically
from dsh_web.core.task_names import Task
from dsh_web.core.text import storable
from voice import layout
from voice.models import DayFile, Entry, RewriteState, VoiceSettings

logger = logging.getLogger(__name__)

#: Each is an entry's id, and the fingerprint of its block of text.
Marks = list[tuple[int, str]]


def folder() -> Path:
    return settings.DSH_HOME / "inner-voice"


def day_lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "inner-voice.lock")


def mark_stale(days: Iterable[date]) -> None:
    """Call it in the transaction that changes the entries."""
    if rows := [DayFile(day, stale=uuid.uuid4().hex) for day in sorted(set(days))]:
        DayFile.objects.bulk_create(
            rows, update_conflicts=True, update_fields=["stale", "stale_from"], unique_fields=["day"]
        )
        wake(Task.VOICE_WRITE_DAY_FILES)


def mark_stale_from(entries: Sequence[Entry]) -> None:
    """As `mark_stale`, where these entries are new or have only gained their lines."""
    for day in sorted({entry.day for entry in entries}):
        since = min(entry.at for entry in entries if entry.day == day).replace(second=0, microsecond=0)
        DayFile.objects.bulk_create([DayFile(day)], ignore_conflicts=True)
        earliest = Case(When(Q(stale="") | Q(stale_from__gt=since), then=Value(since)), default=F("stale_from"))
        DayFile.objects.filter(day=day).update(stale=uuid.uuid4().hex, stale_from=earliest)
    if entries:
        wake(Task.VOICE_WRITE_DAY_FILES)


def text_of(data: bytes) -> str:
    """Stray bytes in a UTF-8 file are somebody's text, and pass through. The layout's colon shows that it is one."""
    kept = data.decode(errors="surrogateescape")
    if storable(kept) == kept or "：" in kept:
        return kept
    with suppress(Unreadable):
        text = decode(data)
        entries, _strays = layout.parse(text)
        if entries:
            return text
    return kept


def claim_versions(entries: Sequence[Entry]) -> None:
    """Make their text ours to replace or remove, as the plugin wrote it or the user edited it. Hold the day lock."""
    label = VoiceSettings.load().label
    for day in sorted({entry.day for entry in entries}):
        of_day = [entry for entry in entries if entry.day == day]
        record = DayFile.objects.get_or_create(day=day)[0]
        claimed = [(entry.pk, entry.block) for entry in of_day if entry.block]
        known = [*record.blocks, *claimed]
        adopted = set(Entry.objects.filter(day=day).exclude(block="").values_list("block", flat=True))
        for text in _readable([folder() / str(record), *_copies(day)]):
            present = layout.keys_in(text, known)
            theirs = layout.parse(layout.merge(text, known, {}))[0]
            theirs = [each for each in theirs if layout.fingerprint(each.block) not in adopted]
            for entry in of_day:
                block = layout.render(entry.clock, label, entry.line, entry.raw)
                if entry.pk not in present and (version := layout.edited_version(block, theirs)):
                    claimed.append((entry.pk, layout.fingerprint(version)))
        if claimed:
            DayFile.objects.filter(day=day).update(blocks=[*record.blocks, *claimed], digests=[])


def _readable(paths: list[Path]) -> Iterator[str]:
    for path in paths:
        try:
            yield text_of(path.read_bytes())
        except OSError as error:  # writing it will fail too, and the page then says so
            logger.info("Cannot read %s: %s", path, error)


def write_stale() -> None:
    stale = DayFile.objects.exclude(stale="")
    if not stale.exists() or RewriteState.load().old_plugin_runs:
        return
    for day in list(stale.values_list("day", flat=True)):
        with day_lock():
            for record in stale.filter(day=day):
                try:
                    _rebuild(record)
                except OSError as error:
                    logger.info("Cannot write the day file of %s: %s", day, error)
                    problem = _("%(path)s cannot be written: %(why)s.") % {"path": folder(), "why": error.strerror}
                    DayFile.objects.filter(day=day).update(problem=problem)


def _rebuild(record: DayFile) -> None:
    path = folder() / str(record)
    before = path.read_bytes() if path.exists() else b""
    is_ours = _digest(before) in record.digests
    # Only in a file that nobody else has touched can the earlier part be left unread.
    since = record.stale_from if is_ours else None
    wanted = _blocks(record.day, since)
    old_marks, untouched_marks = _split_marks(record, since, wanted)
    new_marks = [(key, layout.fingerprint(block)) for key, block in wanted.items()]

    head, tail = _split_text(text_of(before), since)
    after = _bytes(head + layout.merge(tail, old_marks, wanted))

    row = DayFile.objects.filter(day=record.day)
    _tidy_copies(record.day, gone=sorted(set(old_marks) - set(new_marks)))
    if after != before:
        if not is_ours:
            _set_aside(record.day, before, old_marks)
        # Whichever side of the write a crash falls on, what is then in the file is known to be ours.
        either = list(dict.fromkeys([*untouched_marks, *old_marks, *new_marks]))
        row.update(blocks=either, digests=[_digest(before), _digest(after)])
        _write_or_remove(path, after)
    row.update(blocks=[*untouched_marks, *new_marks], problem="")
    row.filter(stale=record.stale).update(stale="", stale_from=None)


def _split_marks(record: DayFile, since: datetime | None, wanted: dict[int, str]) -> tuple[Marks, Marks]:
    """Of the blocks that were written before, those to write again and those to leave."""
    again: Marks = []
    untouched: Marks = []
    for key, fingerprint in record.blocks:
        if since is None or key in wanted:
            again.append((key, fingerprint))
        else:
            untouched.append((key, fingerprint))
    return again, untouched


def _split_text(text: str, since: datetime | None) -> tuple[str, str]:
    """The whole lines that stay as they are, and the rest."""
    if since is None:
        return "", text
    head, tail = layout.split_at(text, f"{timezone.localtime(since):%H:%M}")
    if head and not head.endswith(("\r", "\n")):
        head += "\n"
    return head, tail


def _write_or_remove(path: Path, data: bytes) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    if data:
        write_atomically(path, data)
    else:
        path.unlink()


def _blocks(day: date, since: datetime | None) -> dict[int, str]:
    label = VoiceSettings.load().label
    entries = Entry.objects.filter(day=day, mirrored=True).only("at", "line", "raw").order_by("at", "pk")
    if since:
        entries = entries.filter(at__gte=since)
    return {entry.pk: layout.render(entry.clock, label, entry.line, entry.raw) for entry in entries}


def _aside() -> Path:
    return settings.DATA_DIR / "set-aside" / "inner-voice"


def _copies(day: date) -> list[Path]:
    return sorted(_aside().glob(f"{day}.*.md"))


def _set_aside(day: date, data: bytes, ours: Marks) -> None:
    """A copy of what others wrote there. Our own entries are left out, or deleting one would leave it in the copy."""
    if theirs := _without(data, ours):
        _aside().mkdir(parents=True, exist_ok=True)
        write_atomically(_aside() / f"{day}.{_digest(theirs)}.md", theirs)


def _tidy_copies(day: date, gone: Marks) -> None:
    if not gone:
        return
    for path in _copies(day):
        rest = _without(path.read_bytes(), gone)
        if not rest.strip():
            path.unlink()
        elif rest != path.read_bytes():
            write_atomically(path, rest)


def _without(data: bytes, blocks: Marks) -> bytes:
    text = text_of(data)
    rest = layout.merge(text, blocks, {})
    return data if rest == text else _bytes(rest)


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
