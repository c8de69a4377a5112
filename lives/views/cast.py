"""Settings → Digital lives: the list and the forms."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from dsh_web.core.errors import Problem
from dsh_web.core.pages import Request, back, page_or_part, pager, posted, saved
from lives.forms import LifeForm, LifeSettingsForm
from lives.importing.drafts import suggest_id
from lives.importing.importer import Importer
from lives.models import Life, LifeSettings
from lives.records import delete_life, duplicate_life, moment_of, save_life
from lives.search import categories, containing, in_category
from lives.starters import starters

PAGE = 24


@require_safe
def index(request: Request) -> HttpResponse:
    query = request.GET.get("q", "")
    offered = [starter.life for starter in starters()]
    found = containing(Life.objects.select_related("mind"), query)
    if category := request.GET.get("category", ""):
        found = in_category(found, category)
    page = Paginator(found, PAGE).get_page(request.GET.get("page"))
    present = Life.objects.in_bulk([life.id for life in offered])
    context = {
        "query": query,
        "category": category,
        "categories": categories(),
        "total": page.paginator.count,
        "lives": [(life, moment_of(life)) for life in page],
        **pager(page),
        "starters": [life for life in offered if life.id not in present],
    }
    return page_or_part(request, "lives/index.html", "cast", context)


@require_http_methods(["GET", "POST"])
def edit(request: Request, id: str | None = None) -> HttpResponse:
    if "fill" in request.POST:  # an older page asks for it at this address
        return fill(request, id)
    form = LifeForm(posted(request), request.FILES or None, instance=_life_or_none(id))
    try:
        if form.is_valid():
            done = saved(request, "life", form.store().id)
            if form.upload_note:
                messages.warning(request, form.upload_note)
            return HttpResponseClientRedirect(done["Location"]) if request.htmx else done
    except Problem as problem:
        form.add_error(None, str(problem))
    return _form_page(request, form, id, filled=False)


@require_POST
def fill(request: Request, id: str | None = None) -> HttpResponse:
    """The form with a chosen file's text in it. Nothing is saved."""
    typed = request.POST.copy()
    typed["fill"] = "1"
    form = LifeForm(typed, request.FILES or None, instance=_life_or_none(id))
    try:
        form.full_clean()
    except Problem as problem:
        form.add_error(None, str(problem))
    return _form_page(request, form, id, filled=True)


def _life_or_none(id: str | None) -> Life | None:
    return get_object_or_404(Life, pk=id) if id else None


def _form_page(request: Request, form: LifeForm, id: str | None, *, filled: bool) -> HttpResponse:
    context = {"form": form, "editing": id, "filled": filled}
    if id:
        context["save_url"] = reverse("life-edit", args=[id])
        context["fill_url"] = reverse("life-fill", args=[id])
    else:
        context["save_url"] = reverse("life-new")
        context["fill_url"] = reverse("life-new-fill")
    return page_or_part(request, "lives/edit.html", "form", context)


@require_safe
def suggest(request: Request) -> HttpResponse:
    name = request.GET.get("name", "").strip()
    return HttpResponse(name and suggest_id(name), "text/plain")


@require_POST
def delete(request: Request, id: str) -> HttpResponse:
    life = get_object_or_404(Life, pk=id)
    delete_life(life)
    messages.success(request, _("Deleted “%(name)s”.") % {"name": life.name})
    return redirect("lives")


@require_POST
def duplicate(request: Request, id: str) -> HttpResponse:
    copy = duplicate_life(get_object_or_404(Life, pk=id))
    return redirect("life-edit", copy.id)


@require_POST
def enable(request: Request, id: str) -> HttpResponse:
    return _set_enabled(request, id, enabled=True)


@require_POST
def disable(request: Request, id: str) -> HttpResponse:
    return _set_enabled(request, id, enabled=False)


def _set_enabled(request: Request, id: str, *, enabled: bool) -> HttpResponse:
    life = get_object_or_404(Life, pk=id)
    life.enabled = enabled
    save_life(life)
    return back(request)


@require_POST
def change(request: Request, id: str) -> HttpResponse:
    """The older address of four actions, where the button's name says which is meant."""
    for button, view in {"delete": delete, "duplicate": duplicate, "enable": enable}.items():
        if button in request.POST:
            return view(request, id)
    return disable(request, id)


@require_POST
def add_starter(request: Request) -> HttpResponse:
    for starter in starters():
        if starter.life.id in request.POST.getlist("id"):
            Importer(memory=True).store(starter)
    return back(request)


@require_http_methods(["GET", "POST"])
def configure(request: Request) -> HttpResponse:
    form = LifeSettingsForm(posted(request), instance=LifeSettings.load())
    if form.is_valid():
        form.save()
        return saved(request, "lives-settings")
    return render(request, "lives/settings.html", {"form": form})
