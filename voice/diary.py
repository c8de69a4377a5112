"""Keeping reasoning as diary entries."""

from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from senses.models import Mind
from voice.excerpts import excerpt
from voice.models import Entry
from voice.redaction import redact

MIN_CHARS, MAX_CHARS = 160, 400


@dataclass(frozen=True)
class Thought:
    event_id: str
    text: str
    at: datetime | None = None
    mind: Mind | None = None


def draft_entries(thoughts: list[Thought]) -> list[Entry]:
    """Unsaved, redacted entries for the thoughts that are long enough."""
    now, entries = timezone.now(), []
    for thought in thoughts:
        if len(thought.text.strip()) >= MIN_CHARS:
            at, raw = min(thought.at or now, now), excerpt(redact(thought.text), MAX_CHARS)
            entries.append(
                Entry(event_id=thought.event_id, mind=thought.mind, at=at, day=timezone.localdate(at), raw=raw)
            )
    return entries


def keep_entries(entries: list[Entry]) -> int:
    """Store those that are new, and say how many."""
    seen = set(
        Entry.objects.filter(event_id__in=[entry.event_id for entry in entries]).values_list("event_id", flat=True)
    )
    fresh = {entry.event_id: entry for entry in reversed(entries) if entry.event_id not in seen}
    Entry.objects.bulk_create(reversed(fresh.values()), ignore_conflicts=True)
    return len(fresh)
