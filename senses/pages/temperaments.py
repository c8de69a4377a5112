"""Settings → Senses → Temperaments."""

from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from dsh_web.core.pages import Request, download, posted, saved
from senses.forms import HistoryForm, TemperamentForm
from senses.history.minds import delete_temperament, save_temperament
from senses.history.scenarios import SCENARIOS
from senses.models import CustomTemperament, Mind, temperament_named
from senses.pages.preview import preview
from senses.wording import temperament_files
from senses.workspace.watching import Directory

PRESET_NOTES = {
    "default": _("Praise, rebukes and failures move it. Files are not company."),
    "classic": _("As dsh-sensorium was: only activity and messages move it."),
    "steady": _("Half as easily moved, quick to recover, and content alone."),
    "sensitive": _("Nearly twice as easily moved, and slow to forget."),
}


@require_safe
def index(request: Request) -> HttpResponse:
    return render(
        request, "senses/temperaments.html", {"presets": PRESET_NOTES, "customs": CustomTemperament.objects.all()}
    )


@require_http_methods(["GET", "POST"])
def edit(request: Request, pk: int | None = None) -> HttpResponse:
    if request.htmx and request.method == "POST":  # older pages ask for their preview at this address
        return show_preview(request, pk)
    form = _form(request, pk, posted(request))
    if form.is_valid():
        save_temperament(form.instance)
        return saved(request, "temperaments")
    context = {
        "form": form,
        "histories": [(name, title) for name, (title, _hours, _tell) in SCENARIOS.items()],
        "minds": Mind.objects.listed().exclude(role=Mind.Role.LIFE),
    }
    return render(request, "senses/temperament.html", context | _addresses(request, pk))


@require_POST
def fill(request: Request, pk: int | None = None) -> HttpResponse:
    """The box with a chosen file's text in it. Nothing is saved."""
    typed = request.POST.copy()
    typed["fill"] = "1"
    form = _form(request, pk, typed)
    form.full_clean()
    return render(request, "senses/temperament.html#constants", {"form": form, **_addresses(request, pk)})


@require_POST
def show_preview(request: Request, pk: int | None = None) -> HttpResponse:
    form = _form(request, pk, request.POST)
    form.full_clean()
    scenario, slug = HistoryForm(request.POST).chosen()
    drawn = form.new and preview(form.old, form.new, Directory().reader(slug, None), scenario)
    return render(request, "senses/temperament.html#preview", {"form": form, "preview": drawn})


def _form(request: Request, pk: int | None, typed: QueryDict | None) -> TemperamentForm:
    custom = get_object_or_404(CustomTemperament, pk=pk) if pk else None
    start = None if custom else temperament_named(request.GET.get("copy", "default"))
    return TemperamentForm(typed, request.FILES or None, instance=custom, start=start)


def _addresses(request: Request, pk: int | None) -> dict[str, str]:
    """Each keeps the query, which names the temperament that a new one is copied from."""
    arguments = [pk] if pk else []
    return {
        "fill_url": reverse("temperament-fill", args=arguments, query=request.GET),
        "preview_url": reverse("temperament-preview", args=arguments, query=request.GET),
    }


@require_safe
def export(request: Request, name: str) -> HttpResponse:
    source = CustomTemperament.objects.filter(name=name).values_list("source", flat=True).first() or ""
    return download(f"{name}.yaml", temperament_files.text_of(temperament_named(name), source), "application/yaml")


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    delete_temperament(get_object_or_404(CustomTemperament, pk=pk))
    return redirect("temperaments")
