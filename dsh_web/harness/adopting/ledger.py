"""What a run takes and skips. Writes go through here, so that a dry run only counts."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext_lazy as _

from dsh_web.core.text import one_line, storable
from senses.log import record
from senses.models import Mind, Stimulus

TITLES = {
    "settings": _("Settings"),
    "lives": _("Digital lives"),
    "open": _("Open loops"),
    "resolved": _("Resolved loops"),
    "samples": _("Pulse samples"),
    "dialogue": _("Dialogue lines"),
    "entries": _("Diary entries"),
    "events": _("Events from past sessions"),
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

    def skip(self, what: object, why: object) -> None:
        if len(self.skipped) < MOST_NOTES:
            self.skipped.append(one_line(storable(f"{what}: {why}")))
        else:
            self.more_skipped += 1

    def record(self, kind: str, mind: Mind, stimuli: list[Stimulus]) -> None:
        for start in range(0, len(stimuli), 1000):
            batch = stimuli[start : start + 1000]
            ids = {stimulus.event_id for stimulus in batch}
            known = Stimulus.objects.filter(mind_id=mind.pk or 0, event_id__in=ids)
            self.taken[kind] += len(ids) - known.count() if self.dry else record(mind, batch)

    def report(self) -> dict[str, Any]:
        more = [str(_("…and %(count)d more") % {"count": self.more_skipped})] if self.more_skipped else []
        return {
            "taken": [[str(title), self.taken[kind]] for kind, title in TITLES.items()],
            "skipped": self.skipped + more,
            "unwatched": sorted(self.unwatched),
        }
