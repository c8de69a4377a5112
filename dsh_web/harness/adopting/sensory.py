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
        copies = [path for path in [*sorted(folder.glob(f"{SET_ASIDE}/*/{name}")), folder / name] if path.is_file()]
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
    objects: list[dict[str, Any]] = []
    decoder, position, damaged = json.JSONDecoder(object_hook=objects.append), 0, text[:1] not in ("{", "")
    while (start := text.find("{", position)) >= 0:
        try:
            position = decoder.raw_decode(text, start)[1]
        except json.JSONDecodeError as error:
            # A line that was cut off swallows the opening of the next.
            position, damaged = max(start + 1, error.pos - 2), True
        except (ValueError, RecursionError):
            position, damaged = len(text), True
    for fields in objects:
        if next(iter(shape.model_fields)) in fields:
            try:
                yield shape.model_validate(
                    {key: storable(each) if isinstance(each, str) else each for key, each in fields.items()}
                )
            except ValidationError:
                damaged = True
    if damaged:
        ledger.skip(path, _("It is cut off or damaged. All that could be read was taken."))


def _adopt_loops(mind: Mind, found: list[Loop], ledger: Ledger) -> None:
    # A loop is listed several times, and only some of those say that it was resolved.
    loops = {loop.id: loop for loop in sorted(found, key=lambda loop: loop.resolved_at is not None)}
    present = OpenLoop.objects.filter(mind_id=mind.pk or 0)
    for loop in loops.values():
        title, known = clip(one_line(loop.title), 500), present.filter(key=loop.id).first()
        if known and (
            known.resolved_at
            or not loop.resolved_at
            or mind.stimuli.filter(event_id=f"loop:{loop.id}:resolved").exists()
        ):
            continue
        if not known and not loop.resolved_at and present.filter(title=title, resolved_at=None).exists():
            ledger.skip(title, _("A loop with this title is already open."))
            continue
        ledger.taken["resolved" if loop.resolved_at else "open"] += 1
        if not ledger.dry:
            _store_loop(mind, loop, title)


def _store_loop(mind: Mind, loop: Loop, title: str) -> None:
    created = min(loop.created_at, timezone.now())
    resolved = loop.resolved_at and min(max(loop.resolved_at, created), timezone.now())
    moments = [("opened", Kind.LOOP_OPENED, created), ("resolved", Kind.LOOP_RESOLVED, resolved)]
    fields = {"title": title, "note": clip(loop.note or "", 5000), "created_at": created, "resolved_at": resolved}
    with locked(mind):
        OpenLoop.objects.update_or_create(mind=mind, key=loop.id, defaults=fields)
        record(
            mind,
            [
                Stimulus(event_id=f"loop:{loop.id}:{name}", kind=kind, at=at, detail=loop.id)
                for name, kind, at in moments
                if at
            ],
        )


def _adopt_samples(mind: Mind, found: list[Sample], ledger: Ledger) -> None:
    """Of a quiet stretch only the first sample says anything."""
    samples = sorted(
        {sample.t: sample for sample in found if sample.t <= timezone.now()}.values(), key=lambda each: each.t
    )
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
    others = sorted(messages.exclude(event_id__startswith="dialogue:").values_list("at", flat=True)) if lines else []
    stimuli, in_logs = [], set()
    for line in lines:
        event_id, near = f"dialogue:{line.t.timestamp():.3f}", bisect_left(others, line.t - SAME_MESSAGE)
        logged_until = logged.get(line.session or "", datetime.min.replace(tzinfo=UTC))
        if line.mine is False or line.t > timezone.now():
            continue
        if line.t - SAME_MESSAGE <= logged_until or (near < len(others) and others[near] <= line.t + SAME_MESSAGE):
            in_logs.add(event_id)
        else:
            stimuli.append(Stimulus(event_id=event_id, kind=Kind.MESSAGE, at=line.t))
    ledger.record("dialogue", mind, stimuli)
    path = sensory_folder(mind) / "dialogue.jsonl"
    if foreign := sum(line.mine is False for line in lines):
        ledger.skip(path, _("Lines of another workspace: %(count)d") % {"count": foreign})
    if in_logs:
        ledger.skip(path, _("Lines that a session's log has already: %(count)d") % {"count": len(in_logs)})
    # A log that has come to light since an earlier run wins too.
    for stimulus in () if ledger.dry else messages.filter(event_id__startswith="dialogue:", retracted=False):
        if stimulus.event_id in in_logs:
            set_retracted(stimulus, True)
