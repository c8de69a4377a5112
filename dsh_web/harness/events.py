"""The neutral events, and handing each to its mind or to the diary."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from django.db import transaction
from django.utils.translation import gettext as _
from pydantic import Field, model_validator

from dsh_web.core import limits
from dsh_web.core.api import Time
from dsh_web.core.errors import NotFound, TooLarge
from dsh_web.harness.readers.actions import Action
from senses.api import Happening
from senses.engine.stimuli import CALLS
from senses.history.intake import digester, heard_in, note_call, note_heard
from senses.history.log import record
from senses.models import Mind, SenseSettings, Stimulus
from senses.perception.calls import Intent, intent_of
from senses.perception.commands import Purpose
from senses.workspace.watching import Directory, note_unwatched
from voice.diary import Thought, draft_entries, keep_entries
from voice.models import Source


class Event(Happening):
    id: str = Field(min_length=1, max_length=255, description="The same id twice counts once")
    at: Time | None = Field(None, description="A missing or future time is stamped on arrival")
    cwd: str | None = Field(None, max_length=4096)
    mind: str | None = Field(None, max_length=80)
    session: str | None = Field(None, max_length=255)
    text: str | None = Field(None, description="A message's is heard, then dropped")
    agent: str | None = Field(None, max_length=255, description="The subagent of that session, if it was one")
    tool: Literal["shell", "edit", "read", "other"] | None = None
    command: str | None = Field(None, description="Read on arrival, and never stored")
    path: str | None = Field(None, description="Only its base name is stored")
    input: str | None = Field(None, description="Any digest of the call's whole arguments")
    output: str | None = Field(None, description="Its last 2,000 characters are read, and never stored")
    waiting: bool = Field(False, description="The call only waits, or starts or looks at a background job")

    @model_validator(mode="after")
    def _reasoning_has_text(self) -> "Event":
        if self.kind == "reasoning" and self.text is None:
            raise ValueError("a reasoning event needs its text")
        return self


class ReadEvent(Event):
    """What a harness's reader may know besides."""

    #: In place of the call's fields, where the call came in an earlier batch than its result.
    intent: Intent | None = None
    fingerprint: str = ""


@dataclass(frozen=True)
class NudgeOut:
    session: str
    text: str


@dataclass
class Tally:
    accepted: int = 0
    duplicates: int = 0
    ignored: int = 0
    #: The routes add these, and leave the key out when there are none.
    nudges: list[NudgeOut] = field(default_factory=list)


def check_batch(events: object) -> None:
    if isinstance(events, list) and len(events) > limits.BATCH_EVENTS:
        raise TooLarge(_("A batch is limited to %(limit)s events.") % {"limit": f"{limits.BATCH_EVENTS:,}"})


def take_in(events: Sequence[Event], source: str = Source.API, *, past: bool = False) -> Tally:
    """All of them or, on an error, none."""
    if not events:
        return Tally()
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
            thoughts.append(Thought(event.id, event.text or "", event.at, mind, event.session or ""))
        elif mind:
            stimuli[mind].append(as_stimulus(event, directory.config))
        if mind is None:
            unwatched.add(str(event.cwd))
    entries = draft_entries(thoughts, source, past=past)
    # Always in the same order, or two batches could each wait for the other's lock.
    minds = sorted(stimuli, key=lambda mind: mind.pk)
    with transaction.atomic():
        accepted = sum(record(mind, stimuli[mind], harness=source, past=past) for mind in minds)
        accepted += keep_entries(entries)
        note_unwatched(unwatched)
    usable = len(entries) + sum(map(len, stimuli.values()))
    return Tally(accepted, usable - accepted, len(events) - usable)


def as_stimulus(event: Event, config: SenseSettings) -> Stimulus:
    stimulus = Stimulus(
        event_id=event.id,
        kind=event.kind,
        at=event.at,  # type: ignore[misc]
        session=event.session or "",
        agent=event.agent or "",
        fingerprint=event.fingerprint if isinstance(event, ReadEvent) else "",
    )
    if event.kind == "message" and event.text:
        note_heard(stimulus, heard_in(event.text, config))
    elif event.kind == "activity":
        stimulus.level = event.level or 0
    elif event.kind in CALLS and (intent := _intent_behind(event)):
        note_call(stimulus, intent, event.output)
    return stimulus


def intent_in(call: Action | Event) -> Intent:
    return intent_of(
        digester(),
        tool=call.tool or "",
        command=call.command or "",
        path=call.path or "",
        arguments=call.input or "",
        waits=call.waiting,
    )


def _intent_behind(event: Event) -> Intent | None:
    if isinstance(event, ReadEvent) and event.intent:
        return replace(event.intent, purpose=Purpose(waits=True)) if event.waiting else event.intent
    return intent_in(event) if event.tool or event.command or event.path or event.input or event.waiting else None
