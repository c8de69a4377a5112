"""Settings → Models."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.forms import ModelForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_http_methods, require_POST

from dsh_web.core.errors import Problem
from dsh_web.core.forms import EndpointForm, ModelChoiceForm, PreferencesForm
from dsh_web.core.llm import targets
from dsh_web.core.llm.client import list_models
from dsh_web.core.llm.parts import NoModel, Target
from dsh_web.core.llm.profiles import profile_choices
from dsh_web.core.llm.trial import try_endpoint
from dsh_web.core.models import DailyUsage, Endpoint, ModelChoice, Preferences, Purpose
from dsh_web.core.pages import Request, posted, saved


@require_http_methods(["GET", "POST"])
def overview(request: Request) -> HttpResponse:
    chosen = ModelChoice.objects.in_bulk()
    choices = [
        ModelChoiceForm(posted(request), instance=chosen.get(purpose, ModelChoice(purpose)), prefix=purpose)
        for purpose in Purpose.values
    ]
    language = PreferencesForm(posted(request), instance=Preferences.load())
    everything: list[ModelForm[Any]] = [*choices, language]
    if all(form.is_valid() for form in everything):
        for form in everything:
            form.save()
        return saved(request, "models")
    try:
        environment = targets.from_environment()
    except NoModel as problem:
        environment = None
        messages.error(request, str(problem))
    context = {
        "endpoints": Endpoint.objects.all(),
        "environment": environment,
        "presets": profile_choices(),
        "choices": [(form, targets.target_or_none(form.instance.purpose)) for form in choices],
        "language": language,
        "usage": DailyUsage.objects.filter(day__gt=timezone.localdate() - timedelta(days=14)),
    }
    return render(request, "core/models.html", context)


@require_http_methods(["GET", "POST"])
def edit(request: Request, pk: int | None = None) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, pk=pk) if pk else None
    initial = None if endpoint else EndpointForm.preset(request.GET.get("preset", ""))
    form = EndpointForm(posted(request), instance=endpoint, initial=initial)
    if request.htmx:
        return _probe(request, form)
    if form.is_valid():
        form.save()
        return saved(request, "models")
    return render(request, "core/endpoint.html", {"form": form})


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    get_object_or_404(Endpoint, pk=pk).delete()
    return redirect("models")


@require_POST
def check(request: Request, pk: int | None = None) -> HttpResponse:
    target = targets.from_endpoint(get_object_or_404(Endpoint, pk=pk)) if pk else targets.from_environment()
    return render(request, "core/endpoint.html#diagnosis", _diagnose(target) if target else {})


def _probe(request: Request, form: EndpointForm) -> HttpResponse:
    """Test, or list the models, with what the form holds now. Nothing is saved."""
    found: dict[str, object]
    if not form.is_valid():
        found = {"problem": " ".join(f"{field.label}: {field.errors[0]}" for field in form if field.errors)}
    elif "list" in request.POST:
        try:
            found = {"names": list_models(targets.from_endpoint(form.instance)), "listed": True}
        except Problem as problem:
            found = {"problem": problem}
    else:
        found = _diagnose(targets.from_endpoint(form.instance))
    return render(request, "core/endpoint.html#diagnosis", found)


def _diagnose(target: Target) -> dict[str, object]:
    try:
        return asdict(try_endpoint(target))
    except Problem as problem:
        return {"problem": problem}
