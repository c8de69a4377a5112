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
from voice.forms import DiaryFilter, VoiceSettingsForm
from voice.models import DayFile, Entry, EntryQuerySet, RewriteState, VoiceSettings
from voice.moods import moods

PAGE = 50


def _filtered(request: Request, *optional: str) -> tuple[EntryQuerySet, dict[str, Any]]:
    """For any day, and the filters."""
    chosen = DiaryFilter(request.GET).chosen(optional=optional)
    entries = find_entries(chosen.get("q", ""))
    if chosen.get("mind"):
        entries = entries.filter(mind=chosen["mind"])
    return entries.exclude(state=Entry.State.SILENT) if chosen["hide_silent"] else entries, chosen


@require_safe
def diary(request: Request) -> HttpResponse:
    entries, chosen = _filtered(request, "day", "page")
    day, page = chosen.get("day"), chosen.get("page") or 1
    found = list(
        (entries.filter(day=day) if day else entries).prefetch_related("mind")[(page - 1) * PAGE : page * PAGE + 1]
    )
    mood, days = moods(found[:PAGE]), entries.values_list("day", flat=True)
    config, state, target = VoiceSettings.load(), RewriteState.load(), target_or_none(Purpose.VOICE)
    context = {
        "chosen": chosen,
        "days": [
            (each, entries.filter(day=each).count(), [(entry, mood.get(entry.pk)) for entry in within])
            for each, within in groupby(found[:PAGE], lambda entry: entry.day)
        ],
        "newer": page - 1,
        "older": page + 1 if len(found) > PAGE else 0,
        "day_before": day and days.filter(day__lt=day).order_by("-day").first(),
        "day_after": day and days.filter(day__gt=day).order_by("day").first(),
        "minds": Mind.objects.listed().exclude(role=Mind.Role.LIFE),
        "config": config,
        "target": target,
        "capped": state.is_capped(config),
        "pause": rewriting.pause_reason(state, target),
        "old_plugin_runs": state.old_plugin_runs,
        "write_problem": DayFile.objects.filter(stale__gt="", problem__gt="").values_list("problem", flat=True).first(),
    }
    return page_or_part(request, "voice/diary.html", "entries", context)


@require_safe
def export(request: Request, kind: str) -> HttpResponseBase:
    entries, chosen = _filtered(request)
    entries = (entries.filter(day=chosen["day"]) if chosen.get("day") else entries).reverse()
    entries = entries if chosen.get("mind") else entries.real()
    if kind == "json":
        return long_download("inner-voice.json", exporting.as_json(entries), "application/json")
    return long_download("inner-voice.md", exporting.as_markdown(entries))


@require_POST
def change(request: Request, **which: int | date) -> HttpResponse:
    """Delete or rewrite one entry, or those of a day that the page's filters let through."""
    entries = _filtered(request)[0].filter(**which)
    if "delete" in request.POST:
        count = delete_entries(entries)
        day_files.write_stale()
        messages.success(request, ngettext("Deleted %d entry.", "Deleted %d entries.", count) % count)
    elif count := rewriting.rewrite_again(entries):
        messages.success(request, ngettext("Rewriting %d entry.", "Rewriting %d entries.", count) % count)
    else:
        messages.info(
            request, _("Nothing here can be rewritten: it is done already, adopted, or its source is switched off.")
        )
    return back(request)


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
    sample = redact(request.POST.get("sample", "")).strip()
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
    mind, form = Directory().named(slug), MomentForm(request.GET)
    span = request.GET["span"] if request.GET.get("span") in SPANS else "day"
    axis = window(span, form.cleaned_data["at"] if form.is_valid() else None)
    written = (
        Entry.objects.filter(mind=mind, at__range=(axis.start, axis.end)).exclude(line="").values_list("at", "line")
    )
    spaced = {int(axis.share(at.timestamp()) * 150): (axis.percent(at.timestamp()), at, line) for at, line in written}
    with timezone.override(mind.zone):
        return render(request, "voice/marks.html", {"marks": spaced.values(), "mind": mind, "span": span})
