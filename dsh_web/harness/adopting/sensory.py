"""A workspace's `.dsh/sensory/`, and the copies that we set aside there: loops, pulse samples and dialogue."""

import json
from bisect import bisect_left
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, TypeVar

from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, ValidationError

from dsh_web.core.api import Time
from dsh_web.core.text import clip, one_line, storable
from dsh_web.harness.adopting.ledger import Ledger
from senses.engine.state import Kind
from senses.history.log import locked, record, set_retracted
from senses.models import Mind, OpenLoop, Stimulus
from senses.workspace.state_files import SET_ASIDE, is_ours, sensory_folder

SAME_MESSAGE = timedelta(seconds=5)
M = TypeVar("M", bound=BaseModel)


class Loop(BaseModel):
    id: str = Field(min_length=1, max_length=100)
    title: str = Field(min_length=1)
    note: str | None = None
    created_at: Time
    resolved_at: Time | None = None


class Sample(BaseModel):
    t: Time
    a: Annotated[float, Field(ge=0, le=1)]
    #: Minutes since a file last changed.
    q: Annotated[float, Field(ge=0, le=10**6)] | None = None


class Line(BaseModel):
    t: Time
    session: str | None = Field(None, max_length=200)
    mine: bool | None = None


def adopt_sensory(mind: Mind, logged: dict[str, datetime], ledger: Ledger) -> None:
    """`logged` says up to when each session's own log was read."""
    folder = sensory_folder(mind)

    def read(name: str, shape: type[M]) -> list[M]:
        set_aside = sorted(folder.glob(f"{SET_ASIDE}/*/{name}"))
        copies = [path for path in [*set_aside, folder / name] if path.is_file()]
        return [each for path in copies for each in _salvage(path, shape, ledger)]

    _adopt_loops(mind, read("unresolved_weight.json", Loop), ledger)
    _adopt_samples(mind, read("pulse_samples.json", Sample), ledger)
    _adopt_dialogue(mind, read("dialogue.jsonl", Line), logged, ledger)


def _salvage(path: Path, shape: type[M], ledger: Ledger) -> Iterator[M]:
    """Every whole object of this shape, wherever it stands and whatever is broken around it."""
    try:
        text = "" if is_ours(path) else path.read_text("utf-8-sig", "replace").strip()
    except OSError as error:
        ledger.skip(path, error.strerror)
        return
    objects, damaged = _whole_objects(text)
    leading_field = next(iter(shape.model_fields))
    for fields in objects:
        if leading_field not in fields:
            continue
        try:
            yield shape.model_validate(_storable_fields(fields))
        except ValidationError:
            damaged = True
    if damaged:
        ledger.skip(path, _("It is cut off or damaged. All that could be read was taken."))


def _whole_objects(text: str) -> tuple[list[dict[str, Any]], bool]:
    """The JSON objects at any depth, and whether anything around them was broken."""
    objects: list[dict[str, Any]] = []
    decoder = json.JSONDecoder(object_hook=objects.append)
    damaged = bool(text) and not text.startswith("{")
    position = 0
    while (start := text.find("{", position)) >= 0:
        try:
            position = decoder.raw_decode(text, start)[1]
        except json.JSONDecodeError as error:
            # A line that was cut off swallows the opening of the next.
            position = max(start + 1, error.pos - 2)
            damaged = True
        except (ValueError, RecursionError):
            return objects, True
    return objects, damaged


def _storable_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: storable(value) if isinstance(value, str) else value for key, value in fields.items()}


def _adopt_loops(mind: Mind, found: list[Loop], ledger: Ledger) -> None:
    # A loop is listed several times, and only some of those say that it was resolved.
    loops = {loop.id: loop for loop in sorted(found, key=lambda loop: loop.resolved_at is not None)}
    present = OpenLoop.objects.filter(mind_id=mind.pk or 0)
    for loop in loops.values():
        title = clip(one_line(loop.title), 500)
        known = present.filter(key=loop.id).first()
        if known and not _is_newly_resolved(mind, loop, known):
            continue
        if not known and not loop.resolved_at and present.filter(title=title, resolved_at=None).exists():
            ledger.skip(title, _("A loop with this title is already open."))
            continue
        ledger.taken["resolved" if loop.resolved_at else "open"] += 1
        if not ledger.dry:
            _store_loop(mind, loop, title)


def _is_newly_resolved(mind: Mind, loop: Loop, known: OpenLoop) -> bool:
    """A loop that was resolved here and then reopened stays open."""
    if known.resolved_at or not loop.resolved_at:
        return False
    return not mind.stimuli.filter(event_id=f"loop:{loop.id}:resolved").exists()


def _store_loop(mind: Mind, loop: Loop, title: str) -> None:
    created = min(loop.created_at, timezone.now())
    resolved = loop.resolved_at and min(max(loop.resolved_at, created), timezone.now())
    moments = [("opened", Kind.LOOP_OPENED, created), ("resolved", Kind.LOOP_RESOLVED, resolved)]
    fields = {"title": title, "note": clip(loop.note or "", 5000), "created_at": created, "resolved_at": resolved}
    stimuli = [
        Stimulus(event_id=f"loop:{loop.id}:{name}", kind=kind, at=at, detail=loop.id)
        for name, kind, at in moments
        if at
    ]
    with locked(mind):
        OpenLoop.objects.update_or_create(mind=mind, key=loop.id, defaults=fields)
        record(mind, stimuli)


def _adopt_samples(mind: Mind, found: list[Sample], ledger: Ledger) -> None:
    """Of a quiet stretch only the first sample says anything."""
    by_time = {sample.t: sample for sample in found if sample.t <= timezone.now()}
    samples = sorted(by_time.values(), key=lambda sample: sample.t)
    telling = samples[:1] + [sample for before, sample in pairwise(samples) if sample.a or before.a]
    stimuli = [
        Stimulus(
            event_id=f"sample:{sample.t.timestamp():.3f}",
            kind=Kind.ACTIVITY,
            at=sample.t,
            level=sample.a,
            since=None if sample.q is None else sample.t - timedelta(minutes=sample.q),
        )
        for sample in telling
    ]
    ledger.record("samples", mind, stimuli)


def _adopt_dialogue(mind: Mind, lines: list[Line], logged: dict[str, datetime], ledger: Ledger) -> None:
    messages = Stimulus.objects.filter(mind_id=mind.pk or 0, kind=Kind.MESSAGE)
    others: list[datetime] = []
    if lines:
        others = sorted(messages.exclude(event_id__startswith="dialogue:").values_list("at", flat=True))
    stimuli = []
    in_logs = set()
    for line in lines:
        if line.mine is False or line.t > timezone.now():
            continue
        event_id = f"dialogue:{line.t.timestamp():.3f}"
        logged_until = logged.get(line.session or "", datetime.min.replace(tzinfo=UTC))
        if line.t - SAME_MESSAGE <= logged_until or _has_one_near(others, line.t):
            in_logs.add(event_id)
        else:
            stimuli.append(Stimulus(event_id=event_id, kind=Kind.MESSAGE, at=line.t))
    ledger.record("dialogue", mind, stimuli)
    path = sensory_folder(mind) / "dialogue.jsonl"
    if foreign := sum(line.mine is False for line in lines):
        ledger.skip(path, _("Lines of another workspace: %(count)d") % {"count": foreign})
    if in_logs:
        ledger.skip(path, _("Lines that a session's log has already: %(count)d") % {"count": len(in_logs)})
    if ledger.dry:
        return
    # A log that has come to light since an earlier run wins too.
    for stimulus in messages.filter(event_id__startswith="dialogue:", retracted=False):
        if stimulus.event_id in in_logs:
            set_retracted(stimulus, True)


def _has_one_near(sorted_times: list[datetime], at: datetime) -> bool:
    first = bisect_left(sorted_times, at - SAME_MESSAGE)
    return first < len(sorted_times) and sorted_times[first] <= at + SAME_MESSAGE
