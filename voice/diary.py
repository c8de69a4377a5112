"""Keeping, changing and deleting diary entries."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from dsh_web.core.background import wake
from dsh_web.core.llm.targets import target_or_none
from dsh_web.core.models import Purpose
from dsh_web.core.redaction import redact
from dsh_web.core.searching import has_word, words_of
from dsh_web.core.task_names import Task
from dsh_web.core.text import one_line
from senses.models import Mind
from voice.day_files import claim_versions, day_lock, mark_stale, mark_stale_from
from voice.excerpts import excerpt
from voice.models import DeletedEntry, Entry, EntryQuerySet, RewriteState, Source, VoiceSettings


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
    now = timezone.now()
    entries = []
    for thought in thoughts:
        if len(thought.text.strip()) < max(1, config.min_chars):
            continue
        at = min(thought.at or now, now)
        text = redact(thought.text).strip()
        entry = Entry(event_id=thought.event_id, mind=thought.mind, source=source, at=at, mirrored=ours)
        entry.session = thought.session
        entry.day = timezone.localdate(at)
        entry.raw = excerpt(text, config.max_chars)
        if rewrite:
            entry.state = Entry.State.PENDING
            entry.reasoning = text[: config.sent_chars]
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
        mark_stale_from([entry for entry in fresh.values() if entry.mirrored])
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
        wake(Task.VOICE_REWRITE_PENDING, queue="models")


def edit_entry(entry: Entry) -> None:
    """In its day file too. A later rewrite is sent the excerpt as it now stands."""
    entry.raw = one_line(redact(entry.raw))
    entry.line = one_line(redact(entry.line))
    if entry.line or entry.state == Entry.State.REWRITTEN:
        entry.state = Entry.State.REWRITTEN if entry.line else Entry.State.ARCHIVED
        entry.error = ""
    entry.reasoning = ""
    entry.mirrored = entry.mirrored or bool(entry.block)
    with day_lock(), transaction.atomic():
        if entry.mirrored:
            claim_versions(list(Entry.objects.filter(pk=entry.pk)))
        entry.save(update_fields=["raw", "line", "state", "reasoning", "error", "mirrored"])
        mark_stale([entry.day])


def delete_entries(entries: QuerySet[Entry]) -> int:
    """From the day files and their copies too."""
    count = 0
    for day in list(entries.order_by("day").values_list("day", flat=True).distinct()):
        with day_lock(), transaction.atomic():
            going = list(entries.filter(day=day))
            DeletedEntry.objects.bulk_create([DeletedEntry(entry.event_id) for entry in going], ignore_conflicts=True)
            in_files = [entry for entry in going if entry.block or entry.mirrored]
            claim_versions(in_files)
            mark_stale(entry.day for entry in in_files)
            count += entries.filter(day=day).delete()[0]
    return count


def forget_old_entries() -> int:
    days = VoiceSettings.load().keep_days
    if days is None:
        return 0
    return delete_entries(Entry.objects.filter(at__lt=timezone.now() - timedelta(days=days)))


def find_entries(query: str = "") -> EntryQuerySet:
    entries = Entry.objects.defer("reasoning", "block")
    for word in words_of(query):
        entries = entries.filter(has_word(word, "raw", "line"))
    return entries
