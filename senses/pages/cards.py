"""The ten senses as the Senses page shows them: a sentence, then the numbers behind it."""

from copy import copy
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from senses.basics.catalogue import SENSES, Sense
from senses.engine import rules
from senses.engine.expression import GATE_RULES
from senses.engine.temperament import AFFECT, NEEDS
from senses.history.snapshot import Snapshot
from senses.wording.readings import READERS
from senses.wording.sentences import SENTENCES
from senses.wording.vocabulary import say

GROUPS = [
    (gettext_lazy("Outside"), [Sense.WORKSPACE_PULSE, Sense.TIME_SENSE]),
    (gettext_lazy("Inside"), [Sense.AFFECT_CORE, Sense.NEED_TENSION]),
    (gettext_lazy("Expression"), [Sense.EXPRESSION_BIAS, Sense.SILENCE_GATE, Sense.BODY, Sense.FACE]),
    (gettext_lazy("Metabolism"), [Sense.RESIDUE_TRACE, Sense.UNRESOLVED_WEIGHT]),
]
#: The keys of each reading that are drawn as a gauge.
GAUGES = {
    Sense.WORKSPACE_PULSE: ["activity_level"],
    Sense.AFFECT_CORE: AFFECT,
    Sense.NEED_TENSION: NEEDS,
    Sense.EXPRESSION_BIAS: ["initiative", "mask_score"],
    Sense.SILENCE_GATE: ["confidence"],
    Sense.BODY: ["energy", "alertness", "heaviness", "stillness"],
    Sense.FACE: ["warmth", "intensity"],
    Sense.RESIDUE_TRACE: ["lingering"],
    Sense.UNRESOLVED_WEIGHT: ["total_weight"],
}


@dataclass(frozen=True)
class Gauge:
    label: str
    value: float
    rest: float | None
    lowest: float = 0
    highest: float = 1

    def _percent(self, value: float) -> str:
        return f"{100 * rules.clamp((value - self.lowest) / (self.highest - self.lowest)):.1f}%"

    @property
    def bar(self) -> dict[str, str]:
        return {"zero": self._percent(0), "end": self._percent(self.value), "rest": self._percent(self.rest or 0)}


@dataclass(frozen=True)
class Card:
    number: str
    title: str
    sentence: str
    gauges: list[Gauge]
    detail: str


def card_groups(sight: Snapshot) -> list[tuple[str, list[Card]]]:
    at_rest = copy(sight)
    at_rest.moment = sight.moment.at_rest()
    at_rest.loops = []
    groups = [
        (str(title), [_card(sight, at_rest, each) for each in senses if each not in sight.disabled])
        for title, senses in GROUPS
    ]
    return [(title, cards) for title, cards in groups if cards]


def _card(sight: Snapshot, at_rest: Snapshot, sense: Sense) -> Card:
    """A reading's `baseline` is where a mind starts. The mark on a gauge is where a quiet one settles."""
    reading = READERS[sense](sight)
    resting = READERS[sense](at_rest).values
    gauges = []
    for key in GAUGES.get(sense, ()):
        value = reading.values[key]
        rest = resting[key] if key in reading.baseline else None
        if key in NEEDS:
            value = value["saturation"]
            rest = resting[key]["saturation"]
        highest = sight.moment.state.temperament.loops.full_burden if key == "total_weight" else 1
        gauges.append(Gauge(say("value", key), value, rest, -(key == "valence"), highest))
    number = f"{SENSES.index(sense) + 1:02}"
    return Card(number, str(sense.label), SENTENCES[sense](sight), gauges, _detail(sight, sense))


def _detail(sight: Snapshot, sense: Sense) -> str:
    moment = sight.moment
    if sense == Sense.SILENCE_GATE:
        decided = moment.words["gate"]
        rows = [row.partition(" if ")[2] for row in moment.state.temperament.words.gate if row.split()[0] == decided]
        details = {
            "number": GATE_RULES.index(decided) + 1,
            "when": " / ".join(filter(None, rows)) or _("no other rule holds"),
        }
        return _("Rule %(number)d decided: %(when)s") % details
    if sense == Sense.TIME_SENSE:
        return f"{moment.clock:%Y-%m-%d} · {moment.zone}"
    if sense == Sense.WORKSPACE_PULSE and sight.room.scanned_at:
        return _("Files at the last scan: %(count)s") % {
            "count": f"{sight.room.file_count:,}" + "+" * sight.room.truncated
        }
    return ""
