"""What a run takes and skips. Writes go through here, so that a dry run only counts."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from django.utils.translation import gettext_lazy as _

from dsh_web.core.text import one_line, storable
from dsh_web.harness.events import Event, as_stimulus, take_in
from dsh_web.harness.readers.base import Reader
from senses.basics import paths
from senses.history.log import record
from senses.models import Mind, Stimulus
from senses.workspace.watching import Directory
from voice.diary import Thought, draft_entries, known_ids

TITLES = {
    "settings": _("Settings"),
    "lives": _("Digital lives"),
    "open": _("Open loops"),
    "resolved": _("Resolved loops"),
    "samples": _("Pulse samples"),
    "dialogue": _("Dialogue lines"),
    "entries": _("Diary entries"),
    "events": _("Events from past sessions"),
    "sessions": _("Sessions"),
}
MOST_NOTES = 200


@dataclass
class Ledger:
    dry: bool = False
    taken: Counter[str] = field(default_factory=Counter)
    skipped: list[str] = field(default_factory=list)
    more_skipped: int = 0
    unwatched: set[str] = field(default_factory=set)
    #: Workspaces that a dry run would have begun to watch.
    planned: list[Mind] = field(default_factory=list)
    #: What its report counts.
    kinds: tuple[str, ...] = tuple(kind for kind in TITLES if kind != "sessions")

    def skip(self, what: object, why: object) -> None:
        if len(self.skipped) < MOST_NOTES:
            self.skipped.append(one_line(storable(f"{what}: {why}")))
        else:
            self.more_skipped += 1

    def skip_unreadable(self, log: Path, reader: Reader) -> None:
        if reader.unreadable:
            details = {"count": reader.unreadable, "last": reader.last_unreadable}
            self.skip(log, _("Lines that could not be read: %(count)d. The last was “%(last)s”.") % details)

    def record(self, kind: str, mind: Mind, stimuli: list[Stimulus]) -> None:
        for start in range(0, len(stimuli), 1000):
            batch = stimuli[start : start + 1000]
            ids = {stimulus.event_id for stimulus in batch}
            known = Stimulus.objects.filter(mind_id=mind.pk or 0, event_id__in=ids)
            if self.dry:
                self.taken[kind] += len(ids) - known.count()
            else:
                self.taken[kind] += record(mind, batch)

    def take_events(self, events: list[Event], harness: str, directory: Directory) -> None:
        """Those of a past session. Its reasoning is only archived."""
        felt = [event for event in events if event.kind != "reasoning"]
        reasoning = [event for event in events if event.kind == "reasoning"]
        if not self.dry:
            self.taken["events"] += take_in(felt, harness, past=True).accepted
            self.taken["entries"] += take_in(reasoning, harness, past=True).accepted
            return
        for cwd, within in groupby(felt, lambda event: event.cwd):
            if mind := directory.owner(None, cwd) or self.planned_for(cwd):
                self.record("events", mind, [as_stimulus(event, directory.config) for event in within])
        thoughts = [Thought(event.id, event.text or "") for event in reasoning]
        ids = [entry.event_id for entry in draft_entries(thoughts, harness, past=True)]
        self.taken["entries"] += len(set(ids) - known_ids(ids))

    def planned_for(self, cwd: str | None) -> Mind | None:
        around = (mind for mind in self.planned if cwd and paths.pure(cwd).is_relative_to(str(mind.workspace)))
        return next(around, None)

    def report(self) -> dict[str, Any]:
        more = [str(_("…and %(count)d more") % {"count": self.more_skipped})] if self.more_skipped else []
        return {
            "taken": [[str(TITLES[kind]), self.taken[kind]] for kind in self.kinds],
            "skipped": self.skipped + more,
            "unwatched": sorted(self.unwatched),
        }
