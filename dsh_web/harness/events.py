"""The neutral events, and handing each to its mind or to the diary."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction
from django.utils.translation import gettext as _
from pydantic import Field, model_validator

from dsh_web.core import limits
from dsh_web.core.api import Time
from dsh_web.core.errors import NotFound, TooLarge
from senses.api import Happening
from senses.cues import find_cue
from senses.log import record
from senses.models import Mind, SenseSettings, Stimulus
from senses.workspaces import Directory, note_unwatched
from voice.diary import Thought, draft_entries, keep_entries
from voice.models import Source


class Event(Happening):
    id: str = Field(min_length=1, max_length=255, description="The same id twice counts once")
    at: Time | None = Field(None, description="A missing or future time is stamped on arrival")
    cwd: str | None = Field(None, max_length=4096)
    mind: str | None = Field(None, max_length=80)
    session: str | None = Field(None, max_length=255)
    text: str | None = Field(None, description="A message's is checked for praise or rebuke, then dropped")

    @model_validator(mode="after")
    def _reasoning_has_text(self) -> "Event":
        if self.kind == "reasoning" and self.text is None:
            raise ValueError("a reasoning event needs its text")
        return self


@dataclass
class Tally:
    accepted: int = 0
    duplicates: int = 0
    ignored: int = 0


def check_batch(events: object) -> None:
    if isinstance(events, list) and len(events) > limits.BATCH_EVENTS:
        raise TooLarge(_("A batch is limited to %(limit)s events.") % {"limit": f"{limits.BATCH_EVENTS:,}"})


def take_in(events: Sequence[Event], source: str = Source.API, *, past: bool = False) -> Tally:
    """All of them or, on an error, none."""
    directory = Directory()
    stimuli: dict[Mind, list[Stimulus]] = defaultdict(list)
    thoughts, unwatched = [], set()
    for position, event in enumerate(events):
        try:
            mind = directory.owner(event.mind, event.cwd)
        except NotFound as error:
            raise NotFound(f"events[{position}].mind: {error}") from None
        if mind and mind.paused:
            continue
        if event.kind == "reasoning":
            thoughts.append(Thought(event.id, event.text or "", event.at, mind))
        elif mind:
            stimuli[mind].append(as_stimulus(event, directory.config))
        if mind is None:
            unwatched.add(str(event.cwd))
    entries = draft_entries(thoughts, source, past=past)
    with transaction.atomic():
        # Always in the same order, or two batches could each wait for the other's lock.
        accepted = sum(record(mind, stimuli[mind]) for mind in sorted(stimuli, key=lambda mind: mind.pk))
        accepted += keep_entries(entries)
        note_unwatched(unwatched)
    usable = len(entries) + sum(map(len, stimuli.values()))
    return Tally(accepted, usable - accepted, len(events) - usable)


def as_stimulus(event: Event, config: SenseSettings) -> Stimulus:
    stimulus = Stimulus(event_id=event.id, kind=event.kind, at=event.at)  # type: ignore[misc]
    if event.kind == "message" and event.text:
        stimulus.detail = find_cue(event.text, config.praise, config.rebuke)
    elif event.kind == "activity":
        stimulus.level = event.level or 0
    return stimulus
