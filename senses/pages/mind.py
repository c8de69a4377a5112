"""The Senses page of one mind, and what can be done there."""

import logging
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from dsh_web.core.errors import NotFound, Problem
from dsh_web.core.forms import cleaned
from dsh_web.core.language import saved_language
from dsh_web.core.pages import Request, back, page_or_part, pager
from senses.basics.catalogue import Sense
from senses.engine.state import Kind
from senses.forms import AddLoopForm, MomentForm, ReopenLoopForm, ResolveLoopForm, RestoreForm, RetractForm
from senses.history import loops
from senses.history.log import set_retracted
from senses.history.minds import as_logged, reset_mind
from senses.history.snapshot import Snapshot, look
from senses.models import DEFAULT_SLUG, Mind, OpenLoop, Stimulus, temperament_named, temperament_names
from senses.pages.cards import card_groups
from senses.pages.timeline import SPANS, timeline, window
from senses.wording import causes
from senses.wording.note import compose
from senses.wording.stimuli import stimulus_words
from senses.wording.vocabulary import say
from senses.workspace.watching import Directory

logger = logging.getLogger(__name__)


@require_safe
def show(request: Request, slug: str = DEFAULT_SLUG) -> HttpResponse:
    directory = Directory()
    mind = directory.named(slug)
    config = directory.config
    with timezone.override(mind.zone):
        picked = _picked_moment(request)
        span = request.GET["span"] if request.GET.get("span") in SPANS else "day"
        snapshot = look(mind, picked, config.disabled)
        axis = window(span, picked)
        reasons = causes.reasons(snapshot)
        with saved_language():
            note = compose(snapshot, mood=config.mood_in_note).text
        context = {
            "mind": mind,
            "minds": Mind.objects.listed().filter(~Q(role=Mind.Role.LIFE) | Q(pk=mind.pk)).order_by("pk"),
            "sight": snapshot,
            "temperament": _temperament_then(snapshot) if picked else mind.temperament,
            "picked": picked,
            "cursor": picked and axis.percent(picked.timestamp()),
            "summary": causes.summary(snapshot, reasons["valence"]),
            "reasons": _reasons_shown(snapshot, reasons),
            "span": span,
            "spans": [(name, title) for name, (title, _length, _step) in SPANS.items()],
            "timeline": timeline(mind, span, axis),
            "earlier": (axis.start - timedelta(minutes=1)).isoformat(),
            "groups": card_groups(snapshot),
            "loops": [(loop, snapshot.moment.loop_weights[loop.key]) for loop in snapshot.heaviest_loops(500)],
            "resolved": _resolved(mind)[:5],
            "log": _described(_log(mind, picked).exclude(kind__in=[Kind.ACTIVITY, Kind.TOOL_OK])[:6]),
            "heard": _described(_log(mind, picked).filter(kind=Kind.MESSAGE)[:4]),
            "note": note,
        }
        return page_or_part(request, "senses/mind.html", "mind", context)


@require_safe
def log(request: Request, slug: str) -> HttpResponse:
    mind = Directory().named(slug)
    stimuli = _log(mind).filter(retracted=True) if "retracted" in request.GET else _log(mind)
    page = Paginator(stimuli, 100).get_page(request.GET.get("page"))
    context = {
        "mind": mind,
        "log": _described(page),
        **pager(page),
    }
    with timezone.override(mind.zone):
        return render(request, "senses/log.html", context)


@require_safe
def resolved_loops(request: Request, slug: str) -> HttpResponse:
    mind = Directory().named(slug)
    page = Paginator(_resolved(mind), 100).get_page(request.GET.get("page"))
    return render(request, "senses/resolved_loops.html", {"mind": mind, "resolved": page, **pager(page)})


@require_POST
def take_back(request: Request, slug: str) -> HttpResponse:
    ids = cleaned(RetractForm(request.POST))["retract"]
    _set_all_retracted(Directory().named(slug), ids, True)
    undo = " ".join([reverse("senses-restore", args=[slug]), "restore", ",".join(map(str, ids))])
    messages.success(request, _("Taken back. The mind is as if it had never happened."), extra_tags=undo)
    return back(request)


@require_POST
def restore(request: Request, slug: str) -> HttpResponse:
    ids = cleaned(RestoreForm(request.POST))["restore"]
    _set_all_retracted(Directory().named(slug), ids, False)
    return back(request)


@require_POST
def add_loop(request: Request, slug: str) -> HttpResponse:
    title = cleaned(AddLoopForm(request.POST))["title"]
    loops.add_loop(Directory().named(slug), title)
    return back(request)


@require_POST
def resolve_loop(request: Request, slug: str) -> HttpResponse:
    mind = Directory().named(slug)
    key = cleaned(ResolveLoopForm(request.POST))["resolve"]
    try:
        loops.resolve_loop(mind, key)
    except NotFound:  # the page offers only loops that were open, so this is a second click
        logger.debug("The mind %s has no open loop %r to resolve.", mind, key)
    return back(request)


@require_POST
def reopen_loop(request: Request, slug: str) -> HttpResponse:
    key = cleaned(ReopenLoopForm(request.POST))["reopen"]
    loops.reopen_loop(Directory().named(slug), key)
    return back(request)


@require_POST
def retract(request: Request, slug: str) -> HttpResponse:
    """The address that release 0.1.0 has for both actions."""
    view = restore if "restore" in request.POST else take_back
    return view(request, slug)


@require_POST
def change_loop(request: Request, slug: str) -> HttpResponse:
    """The address that release 0.1.0 has for all three actions."""
    if "resolve" in request.POST:
        return resolve_loop(request, slug)
    if "reopen" in request.POST:
        return reopen_loop(request, slug)
    return add_loop(request, slug)


@require_POST
def reset(request: Request, slug: str) -> HttpResponse:
    reset_mind(Directory().named(slug))
    messages.success(request, _("The mind begins again."))
    return redirect("senses", slug)


def _picked_moment(request: Request) -> datetime | None:
    form = MomentForm(request.GET)
    if not form.is_valid():
        raise Problem(_("That is not a time that can be shown."))
    at: datetime | None = form.cleaned_data["at"]
    return min(at.astimezone(UTC), timezone.now()) if at else None


@transaction.atomic
def _set_all_retracted(mind: Mind, ids: list[int], retracted: bool) -> None:
    for stimulus in mind.stimuli.filter(pk__in=ids):
        set_retracted(stimulus, retracted)


def _temperament_then(sight: Snapshot) -> str:
    """The log keeps constants, not names."""
    then = sight.moment.state.temperament
    for name in [sight.mind.temperament, *temperament_names()]:
        if as_logged(sight.mind, temperament_named(name)) == then:
            return name
    return _("an earlier temperament")


def _reasons_shown(sight: Snapshot, reasons: dict[str, list[causes.Reason]]) -> list[tuple[str, list[causes.Reason]]]:
    return [
        (_("Mood") if value == "valence" else say("value", value), found[: causes.SHOWN])
        for value, found in reasons.items()
        if (Sense.AFFECT_CORE if value == "valence" else Sense.NEED_TENSION) not in sight.disabled
    ]


def _log(mind: Mind, until: datetime | None = None) -> QuerySet[Stimulus]:
    return mind.stimuli.filter(at__lte=until or timezone.now()).order_by("-at")


def _resolved(mind: Mind) -> QuerySet[OpenLoop]:
    return mind.loops.exclude(resolved_at=None).order_by("-resolved_at", "-pk")


def _described(stimuli: Iterable[Stimulus]) -> list[tuple[Stimulus, str]]:
    return [(stimulus, stimulus_words(stimulus)) for stimulus in stimuli]
