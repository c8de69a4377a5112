"""Keeping, changing and deleting diary entries."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from dsh_web.core.background import wake
from dsh_web.core.llm.targets import target_or_none
from dsh_web.core.models import Purpose
from dsh_web.core.text import one_line
from senses.models import Mind
from voice.day_files import day_lock, mark_stale
from voice.excerpts import excerpt
from voice.models import DayFile, DeletedEntry, Entry, EntryQuerySet, RewriteState, Source, VoiceSettings
from voice.redaction import redact


@dataclass(frozen=True)
class Thought:
    event_id: str
    text: str
    at: datetime | None = None
    mind: Mind | None = None
    session: str = ""


def draft_entries(thoughts: list[Thought], source: str, *, past: bool = False) -> list[Entry]:
    """Unsaved, redacted entries for the thoughts that are long enough. Those of the `past` go to no model or file."""
    if not thoughts or not (config := VoiceSettings.load()).enabled:
        return []
    ours = not past and not (source == Source.DSH and RewriteState.load().old_plugin_runs)
    rewrite = ours and source in config.sources_rewritten and bool(target_or_none(Purpose.VOICE))
    now, entries = timezone.now(), []
    for thought in thoughts:
        if len(thought.text.strip()) < max(1, config.min_chars):
            continue
        at, text = min(thought.at or now, now), redact(thought.text).strip()
        entry = Entry(event_id=thought.event_id, mind=thought.mind, source=source, at=at, mirrored=ours)
        entry.session = thought.session
        # Again: taking Markdown's markers out can join the halves of a secret.
        entry.day, entry.raw = timezone.localdate(at), redact(excerpt(text, config.max_chars))[: config.max_chars]
        if rewrite:
            entry.state, entry.reasoning = Entry.State.PENDING, text[: config.sent_chars]
        entries.append(entry)
    return entries


def keep_entries(entries: list[Entry]) -> int:
    """Store those that are new, and say how many."""
    if not entries:
        return 0
    ids = [entry.event_id for entry in entries]
    with transaction.atomic():
        RewriteState.locked()  # so that of two senders of one entry, only one counts it
        seen = known_ids(ids)
        fresh: dict[str, Entry] = {}
        for entry in entries:
            if entry.event_id not in seen:
                fresh.setdefault(entry.event_id, entry)
        Entry.objects.bulk_create(fresh.values())
        mark_stale(entry.day for entry in fresh.values() if entry.mirrored)
        if any(entry.state == Entry.State.PENDING for entry in fresh.values()):
            wake_rewriters()
    return len(fresh)


def adopted_id(minute: datetime, number: int = 0) -> str:
    """Of an entry from the plugin's day file. It holds no text, so that editing the file does not make a new entry."""
    return f"day-file:{timezone.localtime(minute):%Y-%m-%dT%H:%M}:{number}"


def known_ids(ids: list[str]) -> set[str]:
    """Those that the diary has, or had."""
    tables = (Entry.objects.order_by(), DeletedEntry.objects)
    return {each for table in tables for each in table.filter(event_id__in=ids).values_list("event_id", flat=True)}


def wake_rewriters() -> None:
    for _worker in range(2):
        wake("voice.tasks.rewrite_pending", queue="models")


@transaction.atomic
def edit_entry(entry: Entry) -> None:
    entry.raw, entry.line = one_line(redact(entry.raw)), one_line(redact(entry.line))
    if entry.line or entry.state == Entry.State.REWRITTEN:
        entry.state = Entry.State.REWRITTEN if entry.line else Entry.State.ARCHIVED
        entry.reasoning = entry.error = ""
    entry.save(update_fields=["raw", "line", "state", "reasoning", "error"])
    mark_stale([entry.day])


def delete_entries(entries: QuerySet[Entry]) -> int:
    """From the day files too."""
    with day_lock(), transaction.atomic():
        rows = list(entries.values_list("pk", "event_id", "day", "block", "mirrored"))
        DeletedEntry.objects.bulk_create([DeletedEntry(row[1]) for row in rows], ignore_conflicts=True)
        mark_stale(day for _pk, _event_id, day, block, mirrored in rows if block or mirrored)
        for pk, _event_id, day, block, _mirrored in rows:
            if block:  # the plugin's own text: it is removed as if it were ours, once a copy has been kept
                record = DayFile.objects.get(day=day)
                DayFile.objects.filter(day=day).update(blocks=[*record.blocks, [pk, block]], digests=[])
        return entries.delete()[0]


def find_entries(query: str = "") -> EntryQuerySet:
    entries = Entry.objects.defer("reasoning", "block")
    for word in query.split():
        entries = entries.filter(Q(raw__icontains=word) | Q(line__icontains=word))
    return entries
