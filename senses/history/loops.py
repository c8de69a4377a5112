"""Open loops: things left unfinished. Each change is also a stimulus, so the past shows the loops that it had."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db.models import F, Q
from django.utils.translation import gettext as _

from dsh_web.core.background import wake
from dsh_web.core.errors import Conflict, NotFound
from dsh_web.core.task_names import Task
from dsh_web.core.text import clip, one_line
from senses.engine.state import CHECK_LOOP, Kind
from senses.history.log import locked, new_stimulus, pull_back, record, take_lift_away
from senses.history.snapshot import look
from senses.models import Mind, OpenLoop


def add_loop(mind: Mind, title: str, note: str = "") -> OpenLoop:
    """A title that is already open changes nothing."""
    with _changing(mind):
        if existing := mind.loops.filter(title=one_line(title), resolved_at=None).first():
            return existing
        loop = OpenLoop(mind=mind, key=f"u-{secrets.token_hex(4)}", title=one_line(title), note=note.strip())
        loop.clean_fields(exclude=["created_at", "resolved_at"])
        loop.created_at = _log(loop, Kind.LOOP_OPENED)
        loop.save()
    return loop


def resolve_loop(mind: Mind, name: str) -> OpenLoop:
    """`name` is an open loop's id or title."""
    with _changing(mind):
        loops = [*mind.loops.filter(resolved_at=None).order_by("created_at"), *_check_loops(mind)]
        loop = _named(loops, one_line(name))
        if loop is None:
            listed = "; ".join(f"{loop.key} “{clip(loop.title, 80)}”" for loop in loops[:20]) or _("none")
            message = _("No open loop is called “%(name)s”. The open ones: %(loops)s.")
            raise NotFound(message % {"name": clip(one_line(name), 80), "loops": listed})
        loop.resolved_at = _log(loop, Kind.LOOP_RESOLVED)
        if not loop.automatic:
            loop.save()
    return loop


def reopen_loop(mind: Mind, key: str) -> None:
    """It keeps its age. `key` may also be its title. One that is open already stays so."""
    with _changing(mind):
        name = one_line(key)
        loops = list(
            mind.loops.filter(Q(key=name) | Q(title__iexact=name)).order_by(F("resolved_at").desc(nulls_first=True))
        )
        loop = _named(loops, name)
        if loop is None:
            raise NotFound(_("No resolved loop is called “%(name)s”.") % {"name": clip(name, 80)})
        if loop.resolved_at is None:
            return
        if mind.loops.filter(title=loop.title, resolved_at=None).exists():
            raise Conflict(_("A loop with this title is already open."))
        take_lift_away(mind, loop.key)
        _log(loop, Kind.LOOP_REOPENED)
        loop.resolved_at = None
        loop.save()


@contextmanager
def _changing(mind: Mind) -> Iterator[None]:
    with locked(mind) as current:
        if current.paused:
            raise Conflict(
                _("This workspace is paused, so its loops cannot change. Resume it under Settings → Senses.")
            )
        yield


def _check_loops(mind: Mind) -> list[OpenLoop]:
    snapshot = look(mind)
    return [snapshot.check_loop(key) for key in snapshot.moment.loop_weights if key.startswith(CHECK_LOOP)]


def _named(loops: list[OpenLoop], name: str) -> OpenLoop | None:
    by_key = [loop for loop in loops if loop.key == name]
    by_title = [loop for loop in loops if loop.title == name]
    in_any_case = [loop for loop in loops if loop.title.casefold() == name.casefold()]
    return next(iter(by_key + by_title + in_any_case), None)


def _log(loop: OpenLoop, kind: Kind) -> datetime:
    stimulus = new_stimulus(kind, detail=loop.key, since=loop.created_at)
    pull_back(loop.mind, loop.mind.stimuli.filter(detail=loop.key))
    record(loop.mind, [stimulus])
    wake(Task.SENSES_SETTLE_MIND, loop.mind_id)
    return stimulus.at
