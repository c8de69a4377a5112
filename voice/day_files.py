"""Mirroring the diary to `$DSH_HOME/inner-voice/YYYY-MM-DD.md`."""

import hashlib
import uuid
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _
from filelock import FileLock

from dsh_web.core.background import wake
from dsh_web.core.files import write_atomically
from voice import layout
from voice.models import DayFile, Entry, RewriteState, VoiceSettings


def folder() -> Path:
    return settings.DSH_HOME / "inner-voice"


def day_lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "inner-voice.lock")


def mark_stale(days: Iterable[date]) -> None:
    """Call it in the transaction that changes the entries."""
    if rows := [DayFile(day, stale=uuid.uuid4().hex) for day in sorted(set(days))]:
        DayFile.objects.bulk_create(rows, update_conflicts=True, update_fields=["stale"], unique_fields=["day"])
        wake("voice.tasks.write_day_files")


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
                    problem = _("%(path)s cannot be written: %(why)s.") % {"path": folder(), "why": error.strerror}
                    DayFile.objects.filter(day=day).update(problem=problem)


def _rebuild(record: DayFile) -> None:
    path, label = folder() / str(record), VoiceSettings.load().label
    entries = Entry.objects.filter(day=record.day, mirrored=True).only("at", "line", "raw").order_by("at", "pk")
    wanted = {entry.pk: layout.render(entry.clock, label, entry.line, entry.raw) for entry in entries}
    before = path.read_bytes() if path.exists() else b""
    # Bytes that are not UTF-8 are somebody's text too, and pass through unchanged.
    after = layout.merge(before.decode(errors="surrogateescape"), record.blocks, wanted).encode(
        errors="surrogateescape"
    )
    marks = [(key, layout.fingerprint(block)) for key, block in wanted.items()]
    row = DayFile.objects.filter(day=record.day)
    if after != before:
        if before and _digest(before) not in record.digests:
            aside = settings.DATA_DIR / "set-aside" / "inner-voice"
            aside.mkdir(parents=True, exist_ok=True)
            write_atomically(aside / f"{record.day}.{_digest(before)}.md", before)
        # Whichever side of the write a crash falls on, what is then in the file is known to be ours.
        either = list(dict.fromkeys([*map(tuple, record.blocks), *marks]))
        row.update(blocks=either, digests=[_digest(before), _digest(after)])
        folder().mkdir(mode=0o700, exist_ok=True)
        if after:
            write_atomically(path, after)
        else:
            path.unlink()
    row.update(blocks=marks, problem="")
    row.filter(stale=record.stale).update(stale="")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
