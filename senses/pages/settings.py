"""Settings → Senses."""

import os

from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from dsh_web.core.background import wake
from dsh_web.core.pages import Request, back, posted, saved
from dsh_web.core.task_names import Task
from dsh_web.core.text import storable
from senses.forms import MindForm, SenseSettingsForm, WatchForm, time_zones
from senses.history.minds import save_mind, save_settings
from senses.models import Mind, SenseSettings
from senses.workspace.watching import Directory, adopt_workspace, make_default, remove_workspace, unwatched_folders


@require_http_methods(["GET", "POST"])
def workspaces(request: Request) -> HttpResponse:
    """Each form on the page names itself in `form`."""
    default, submitted = Directory().default, request.POST.get("form")
    adding = WatchForm(request.POST if submitted == "watch" else None)
    if adding.is_valid() and adding.store():
        return _changed(request)
    minds = Mind.objects.listed().filter(role=Mind.Role.AGENT).order_by("pk")
    forms = [
        MindForm(request.POST if submitted == f"m{mind.pk}" else None, instance=mind, prefix=f"m{mind.pk}")
        for mind in minds
    ]
    for form in forms:
        if form.is_bound and "remove" in request.POST:
            remove_workspace(form.instance)
            return redirect("senses-settings")
        if form.is_valid():
            with transaction.atomic():
                save_mind(form.instance)
                if "default" in request.POST:
                    make_default(form.instance)
            return _changed(request)
    context = {"forms": forms, "adding": adding, "default": default, "seen": unwatched_folders(), "zones": time_zones()}
    return render(request, "senses/workspaces.html", context)


@require_POST
def watch_seen(request: Request) -> HttpResponse:
    """A folder that events came from, and that is not here, is on another machine."""
    folder = storable(request.POST.get("folder", ""))
    adopt_workspace(folder, remote=not os.path.isdir(folder))
    wake(Task.SENSES_SAMPLE_PULSE)
    return back(request)


@require_http_methods(["GET", "POST"])
def switches(request: Request) -> HttpResponse:
    form = SenseSettingsForm(posted(request), instance=SenseSettings.load())
    if form.is_valid():
        save_settings(form.instance)
        wake(Task.SENSES_SETTLE)
        return saved(request, "senses-switches")
    return render(request, "senses/switches.html", {"form": form})


def _changed(request: Request) -> HttpResponse:
    wake(Task.SENSES_SAMPLE_PULSE)
    return saved(request, "senses-settings")
