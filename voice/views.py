"""Settings → Inner voice."""

from dataclasses import replace
from datetime import date
from itertools import groupby
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from dsh_web.core.errors import Problem
from dsh_web.core.forms import cleaned
from dsh_web.core.language import saved_language
from dsh_web.core.llm.targets import target_for, target_or_none
from dsh_web.core.llm.transport import Deadline
from dsh_web.core.models import Purpose
from dsh_web.core.pages import Request, back, long_download, page_or_part, posted, saved
from dsh_web.core.redaction import redact
from senses.forms import MomentForm
from senses.models import Mind
from senses.pages.timeline import SPANS, window
from senses.workspace.watching import Directory
from voice import day_files, exporting, lines, rewriting
from voice.diary import delete_entries, find_entries
from voice.forms import DiaryFilter, SampleForm, VoiceSettingsForm
from voice.models import DayFile, Entry, EntryQuerySet, RewriteState, VoiceSettings
from voice.moods import moods

PAGE = 50
#: How many marks fit side by side under a timeline.
MARK_SLOTS = 150


def _filtered(request: Request, *optional: str) -> tuple[EntryQuerySet, dict[str, Any]]:
    """For any day, and the filters."""
    chosen = DiaryFilter(request.GET).chosen(optional=optional)
    entries = find_entries(chosen.get("q", ""))
    if chosen.get("mind"):
        entries = entries.filter(mind=chosen["mind"])
    if chosen["hide_silent"]:
        entries = entries.exclude(state=Entry.State.SILENT)
    return entries, chosen


@require_safe
def diary(request: Request) -> HttpResponse:
    entries, chosen = _filtered(request, "day", "page")
    day = chosen.get("day")
    page = chosen.get("page") or 1
    shown, has_older = _page_of(entries.filter(day=day) if day else entries, page)
    days = entries.values_list("day", flat=True)
    context = {
        "chosen": chosen,
        "days": _by_day(shown, entries),
        "newer": page - 1,
        "older": page + 1 if has_older else 0,
        "day_before": day and days.filter(day__lt=day).order_by("-day").first(),
        "day_after": day and days.filter(day__gt=day).order_by("day").first(),
        "minds": Mind.objects.listed().exclude(role=Mind.Role.LIFE),
        **_status(),
    }
    return page_or_part(request, "voice/diary.html", "entries", context)


def _page_of(entries: EntryQuerySet, number: int) -> tuple[list[Entry], bool]:
    """And whether another follows. A paginator would count every match, each time that the page polls."""
    start = (number - 1) * PAGE
    found = list(entries.prefetch_related("mind")[start : start + PAGE + 1])
    return found[:PAGE], len(found) > PAGE


def _by_day(shown: list[Entry], matching: EntryQuerySet) -> list[tuple[date, int, list[tuple[Entry, Any]]]]:
    """Each day, how many of its entries match on any page, and those on this page with their moods."""
    mood_of = moods(shown)
    days = []
    for day, entries in groupby(shown, lambda entry: entry.day):
        total = matching.filter(day=day).count()
        days.append((day, total, [(entry, mood_of.get(entry.pk)) for entry in entries]))
    return days


def _status() -> dict[str, Any]:
    """What the banners above the diary tell of."""
    config = VoiceSettings.load()
    state = RewriteState.load()
    target = target_or_none(Purpose.VOICE)
    unwritten = DayFile.objects.filter(stale__gt="", problem__gt="")
    return {
        "config": config,
        "target": target,
        "capped": state.is_capped(config),
        "pause": rewriting.pause_reason(state, target),
        "old_plugin_runs": state.old_plugin_runs,
        "write_problem": unwritten.values_list("problem", flat=True).first(),
    }


@require_safe
def export(request: Request, kind: str) -> HttpResponseBase:
    entries, chosen = _filtered(request)
    if chosen.get("day"):
        entries = entries.filter(day=chosen["day"])
    if not chosen.get("mind"):
        entries = entries.real()
    oldest_first = entries.reverse()
    if kind == "json":
        return long_download("inner-voice.json", exporting.as_json(oldest_first), "application/json")
    return long_download("inner-voice.md", exporting.as_markdown(oldest_first))


@require_POST
def delete(request: Request, **which: int | date) -> HttpResponse:
    """One entry, or those of a day that the page's filters let through."""
    entries, _chosen = _filtered(request)
    count = delete_entries(entries.filter(**which))
    day_files.write_stale()
    messages.success(request, ngettext("Deleted %d entry.", "Deleted %d entries.", count) % count)
    return back(request)


@require_POST
def rewrite(request: Request, **which: int | date) -> HttpResponse:
    """One entry, or those of a day that the page's filters let through."""
    entries, _chosen = _filtered(request)
    if count := rewriting.rewrite_again(entries.filter(**which)):
        messages.success(request, ngettext("Rewriting %d entry.", "Rewriting %d entries.", count) % count)
    else:
        messages.info(
            request, _("Nothing here can be rewritten: it is done already, adopted, or its source is switched off.")
        )
    return back(request)


@require_POST
def change(request: Request, **which: int | date) -> HttpResponse:
    """The address for rewriting also takes `delete`, which older pages post to it."""
    view = delete if "delete" in request.POST else rewrite
    return view(request, **which)


@require_POST
def resume(request: Request) -> HttpResponse:
    rewriting.resume()
    return back(request)


@require_http_methods(["GET", "POST"])
def configure(request: Request) -> HttpResponse:
    form = VoiceSettingsForm(posted(request), instance=VoiceSettings.load())
    if form.is_valid():
        form.save()
        return saved(request, "voice-settings")
    return render(request, "voice/settings.html", {"form": form, "config": VoiceSettings.load(), "target": form.target})


@require_POST
def try_prompt(request: Request) -> HttpResponse:
    """With the settings as they are typed. Nothing is saved."""
    form = VoiceSettingsForm(request.POST, instance=VoiceSettings.load())
    sample = redact(cleaned(SampleForm(request.POST))["sample"])
    context: dict[str, Any] = {"tried": True, "config": form.instance}
    try:
        if not form.is_valid() or not sample:
            raise Problem(_("Correct the settings above, and write a sample."))
        target = target_for(Purpose.VOICE, form.cleaned_data["model"])
        target = replace(target, key=form.cleaned_data["key"] or target.key)
        with saved_language():
            context["line"] = lines.ask_for_line(target, form.instance, sample, Deadline(lines.DEADLINE_SECONDS))
    except Problem as problem:
        context["problem"] = problem
    return render(request, "voice/settings.html#trial", context)


@require_safe
def marks(request: Request, slug: str) -> HttpResponse:
    """The diary's lines, as marks under a mind's timeline."""
    mind = Directory().named(slug)
    moment = MomentForm(request.GET)
    span = request.GET["span"] if request.GET.get("span") in SPANS else "day"
    axis = window(span, moment.cleaned_data["at"] if moment.is_valid() else None)
    written = Entry.objects.filter(mind=mind, at__range=(axis.start, axis.end)).exclude(line="")
    spaced = {}
    for at, line in written.values_list("at", "line"):
        slot = int(axis.share(at.timestamp()) * MARK_SLOTS)
        spaced[slot] = (axis.percent(at.timestamp()), at, line)
    with timezone.override(mind.zone):
        return render(request, "voice/marks.html", {"marks": spaced.values(), "mind": mind, "span": span})
