"""The mood that each entry was written in."""

from collections import defaultdict
from collections.abc import Iterable

from senses.engine.moment import Moment
from senses.history import replay
from senses.models import Mind
from senses.wording.vocabulary import say
from voice.models import Entry


def moods(entries: Iterable[Entry]) -> dict[int, str]:
    """By entry. One replay serves each hour, since there is a checkpoint for each."""
    hours: dict[tuple[Mind, float], list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.at):
        if entry.mind:
            hours[entry.mind, entry.at.timestamp() // 3600].append(entry)
    return {
        entry.pk: say("label", Moment(state, mind.zone).words["label"])
        for (mind, _hour), within in hours.items()
        for entry, state in zip(within, replay.states_at(mind, [entry.at for entry in within]), strict=True)
    }
