"""Settings → Digital lives: the list and the forms."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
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
    query, offered = request.GET.get("q", ""), [starter.life for starter in starters()]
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
    life = get_object_or_404(Life, pk=id) if id else None
    form = LifeForm(posted(request), request.FILES or None, instance=life)
    try:
        if form.is_valid() and "fill" not in request.POST:
            done = saved(request, "life", form.store().id)
            return HttpResponseClientRedirect(done["Location"]) if request.htmx else done
    except Problem as problem:
        form.add_error(None, str(problem))
    return page_or_part(
        request, "lives/edit.html", "form", {"form": form, "editing": id, "filled": "fill" in request.POST}
    )


@require_safe
def suggest(request: Request) -> HttpResponse:
    name = request.GET.get("name", "").strip()
    return HttpResponse(name and suggest_id(name), "text/plain")


@require_POST
def change(request: Request, id: str) -> HttpResponse:
    life = get_object_or_404(Life, pk=id)
    if "delete" in request.POST:
        delete_life(life)
        messages.success(request, _("Deleted “%(name)s”.") % {"name": life.name})
        return redirect("lives")
    if "duplicate" in request.POST:
        return redirect("life-edit", duplicate_life(life).id)
    life.enabled = "enable" in request.POST
    save_life(life)
    return back(request)


@require_POST
def add_starter(request: Request) -> HttpResponse:
    for starter in starters():
        if starter.life.id in request.POST.getlist("id"):
            Importer().store(starter)
    return back(request)


@require_http_methods(["GET", "POST"])
def configure(request: Request) -> HttpResponse:
    form = LifeSettingsForm(posted(request), instance=LifeSettings.load())
    if form.is_valid():
        form.save()
        return saved(request, "lives-settings")
    return render(request, "lives/settings.html", {"form": form})
