"""The sense tools."""

from functools import partial
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from pydantic import Field

from dsh_web.core.errors import Conflict, Disabled, Problem
from dsh_web.core.tools import Arguments, Caller, Tool, register
from senses.basics.catalogue import Sense
from senses.history.loops import add_loop, reopen_loop, resolve_loop
from senses.history.snapshot import PARTS, look
from senses.models import Mind, SenseSettings
from senses.wording.readings import read, rounded
from senses.wording.summary import gist
from senses.workspace.watching import Directory

DESCRIPTIONS = {
    Sense.WORKSPACE_PULSE: "How busy the workspace is, and which files changed. Use to catch up after time away.",
    Sense.TIME_SENSE: "The user's local time, and minutes since anyone was here. Use when the hour or a gap matters.",
    Sense.AFFECT_CORE: "Your mood. Use when asked how you feel.",
    Sense.NEED_TENSION: "Your needs for connection, stimulation and resolution. Use when asked what you want.",
    Sense.EXPRESSION_BIAS: "The tone and initiative that your state suggests. Use when unsure how to pitch a reply.",
    Sense.SILENCE_GATE: "Whether to speak unprompted now. Use before volunteering something. Always answer a question.",
    Sense.RESIDUE_TRACE: "What still lingers from earlier events. Use to explain a mood.",
    Sense.UNRESOLVED_WEIGHT: "Your open loops. Use to list them, add one that you leave unfinished, or resolve one.",
    Sense.BODY: "Your posture and movement. Use for a stage direction, and only if `visible`.",
    Sense.FACE: "Your facial expression. Use for a stage direction, and only if `visible`.",
}


class LoopArguments(Arguments):
    add: str | None = Field(None, max_length=500, description="Title of a loop to open")
    note: str | None = Field(None, max_length=5000, description="Detail for the added loop")
    resolve: str | None = Field(None, max_length=500, description="Id or title of a loop to close")
    reopen: str | None = Field(None, max_length=500, description="Id or title of a resolved loop")


def is_enabled(sense: str) -> bool:
    return sense not in SenseSettings.load().disabled


def read_sense(sense: str, arguments: Arguments, caller: Caller) -> dict[str, Any]:
    directory = Directory()
    if sense in directory.config.disabled:
        raise Disabled(_("The sense %(sense)s is switched off.") % {"sense": sense})
    own = directory.owner(caller.mind, caller.cwd)
    if isinstance(arguments, LoopArguments):
        _change_loops(own, arguments, caller)
    snapshot = look(own or directory.default)
    state: dict[str, Any] = rounded(read(snapshot, sense))
    if own and sense in PARTS:
        snapshot.mark_shown(sense)
    return state


def _change_loops(mind: Mind | None, arguments: LoopArguments, caller: Caller) -> None:
    if arguments.note and not arguments.add:
        raise Problem(_("`note` belongs to a new loop: give `add` as well."))
    if not (arguments.add or arguments.resolve or arguments.reopen):
        return
    if mind is None:
        message = _("%(path)s is not watched, so it has no loops. The user can watch it under Settings → Senses.")
        raise Conflict(message % {"path": caller.cwd})
    with transaction.atomic():
        if arguments.resolve:
            resolve_loop(mind, arguments.resolve)
        if arguments.reopen:
            reopen_loop(mind, arguments.reopen)
        if arguments.add:
            add_loop(mind, arguments.add, arguments.note or "")


def read_gist(arguments: Arguments, caller: Caller) -> dict[str, Any]:
    directory = Directory()
    own = directory.owner(caller.mind, caller.cwd)
    snapshot = look(own or directory.default, disabled=directory.config.disabled)
    if own:
        snapshot.mark_shown(*(part for part in PARTS if part not in snapshot.disabled))
    return gist(snapshot)


for _sense, _description in DESCRIPTIONS.items():
    _loops = _sense == Sense.UNRESOLVED_WEIGHT
    register(
        Tool(
            f"sense_{_sense.value}",
            _description,
            LoopArguments if _loops else Arguments,
            partial(read_sense, _sense.value),
            read_only=not _loops,
            about_a_mind=True,
            enabled=partial(is_enabled, _sense.value),
        )
    )
register(
    Tool(
        "sense_all",
        "The gist of all your senses. Use this first, rather than several others.",
        Arguments,
        read_gist,
        about_a_mind=True,
    )
)
