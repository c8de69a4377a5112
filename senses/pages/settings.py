"""Settings → Senses."""

import os

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from dsh_web.core.background import wake
from dsh_web.core.forms import cleaned
from dsh_web.core.pages import Request, back, posted, saved
from dsh_web.core.task_names import Task
from senses.forms import MindForm, SeenFolderForm, SenseSettingsForm, WatchForm, time_zones
from senses.history.minds import save_mind, save_settings
from senses.models import Mind, SenseSettings
from senses.workspace.watching import Directory, adopt_workspace, make_default, remove_workspace, unwatched_folders


@require_http_methods(["GET", "POST"])
def workspaces(request: Request) -> HttpResponse:
    if request.method == "POST":
        return _dispatch(request)
    return _page(request)


@require_http_methods(["GET", "POST"])
def add_workspace(request: Request) -> HttpResponse:
    form = WatchForm(posted(request))
    if form.is_valid() and form.store():
        return _changed(request)
    return _page(request, adding=form)


@require_http_methods(["GET", "POST"])
def save_workspace(request: Request, pk: int) -> HttpResponse:
    form = _mind_form(_workspace(pk), posted(request))
    if not form.is_valid():
        return _page(request, edited=form)
    save_mind(form.instance)
    return _changed(request)


@require_http_methods(["GET", "POST"])
def save_as_default(request: Request, pk: int) -> HttpResponse:
    form = _mind_form(_workspace(pk), posted(request))
    if not form.is_valid():
        return _page(request, edited=form)
    with transaction.atomic():
        save_mind(form.instance)
        make_default(form.instance)
    return _changed(request)


@require_POST
def remove(request: Request, pk: int) -> HttpResponse:
    remove_workspace(_workspace(pk))
    return redirect("senses-settings")


@require_POST
def watch_seen(request: Request) -> HttpResponse:
    """A folder that events came from, and that is not here, is on another machine."""
    folder = cleaned(SeenFolderForm(request.POST))["folder"]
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


def _dispatch(request: Request) -> HttpResponse:
    """In release 0.1.0 every form posts to the page itself, and names itself in `form`."""
    submitted = request.POST.get("form")
    if submitted == "watch":
        return add_workspace(request)
    mind = next((mind for mind in _workspaces() if _prefix(mind) == submitted), None)
    if mind is None:
        return _page(request)
    if "remove" in request.POST:
        return remove(request, mind.pk)
    if "default" in request.POST:
        return save_as_default(request, mind.pk)
    return save_workspace(request, mind.pk)


def _page(request: Request, *, adding: WatchForm | None = None, edited: MindForm | None = None) -> HttpResponse:
    """A form that was refused takes the place of its fresh one, so that what was typed is kept."""
    default = Directory().default
    forms = [edited if edited and edited.instance == mind else _mind_form(mind) for mind in _workspaces()]
    context = {
        "forms": forms,
        "adding": adding or WatchForm(),
        "default": default,
        "seen": unwatched_folders(),
        "zones": time_zones(),
    }
    return render(request, "senses/workspaces.html", context)


def _workspaces() -> QuerySet[Mind]:
    return Mind.objects.listed().filter(role=Mind.Role.AGENT).order_by("pk")


def _workspace(pk: int) -> Mind:
    return get_object_or_404(_workspaces(), pk=pk)


def _prefix(mind: Mind) -> str:
    return f"m{mind.pk}"


def _mind_form(mind: Mind, data: QueryDict | None = None) -> MindForm:
    return MindForm(data, instance=mind, prefix=_prefix(mind))


def _changed(request: Request) -> HttpResponse:
    wake(Task.SENSES_SAMPLE_PULSE)
    return saved(request, "senses-settings")
