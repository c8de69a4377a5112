"""The plugin's day files."""

from collections import Counter
from datetime import date, datetime, time, timedelta
from difflib import get_close_matches
from pathlib import Path

from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core.redaction import redact
from dsh_web.core.text import storable
from dsh_web.harness.adopting.ledger import Ledger
from voice import day_files, layout
from voice.diary import adopted_id, keep_entries, known_ids
from voice.models import DayFile, Entry, Source


def day_file_paths() -> list[Path]:
    return sorted(day_files.folder().glob("[12]???-??-??.md"))


def adopt_day_file(path: Path, ledger: Ledger) -> None:
    with day_files.day_lock():
        try:
            day = date.fromisoformat(path.stem)
            text = day_files.text_of(path.read_bytes())
        except (ValueError, OSError) as error:
            ledger.skip(path, error)
            return
        ours = DayFile.objects.filter(day=day).values_list("blocks", flat=True).first() or []
    if storable(text) != text:
        ledger.skip(path, _("Some of it is not UTF-8 text, and was taken with replacement characters."))
    written, strays = layout.parse(storable(layout.merge(text, ours, {})))
    if strays:
        ledger.skip(path, _("Lines that belong to no entry, and stay in the file: %(count)d") % {"count": len(strays)})
    numbers: Counter[str] = Counter()
    entries = []
    for each in written:
        at = timezone.make_aware(datetime.combine(day, time.fromisoformat(each.clock)))
        line = "" if each.line in ("（无）", "(无)") else redact(each.line)
        entries.append(
            Entry(
                event_id=adopted_id(at, numbers[each.clock]),
                source=Source.DSH,
                at=at + timedelta(microseconds=numbers[each.clock]),
                day=day,
                raw=redact(each.raw),
                line=line,
                state=Entry.State.REWRITTEN if line else Entry.State.ARCHIVED,
                mirrored=False,
                block=layout.fingerprint(each.block),
            )
        )
        numbers[each.clock] += 1
    known = known_ids([entry.event_id for entry in entries])
    fresh = _without_twins(day, [entry for entry in entries if entry.event_id not in known], ledger)
    ledger.taken["entries"] += len(fresh) if ledger.dry else keep_entries(fresh)


def _without_twins(day: date, entries: list[Entry], ledger: Ledger) -> list[Entry]:
    """While both ran, the plugin and we each made an entry of the same reasoning. Ours then takes its line."""
    ours = Entry.objects.filter(day=day, source=Source.DSH).exclude(event_id__startswith="day-file:").order_by("at")
    candidates = list(ours) if entries else []
    alone = []
    for entry in entries:
        same_minute = {each.raw[:60]: each for each in reversed(candidates) if each.clock == entry.clock}
        alike = get_close_matches(entry.raw[:60], same_minute, 1, cutoff=0.8)  # the plugin's excerpt has markers
        if not alike:
            alone.append(entry)
            continue
        twin = same_minute[alike[0]]
        candidates.remove(twin)
        if not twin.mirrored and not twin.line and not ledger.dry:
            Entry.objects.filter(pk=twin.pk).update(line=entry.line, state=entry.state, block=entry.block)
    return alone
