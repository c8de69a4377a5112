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
from dsh_web.core.forms import EmbeddingChoiceForm, EndpointForm, ModelChoiceForm, PreferencesForm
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
    choices = [_choice_form(request, chosen.get(purpose, ModelChoice(purpose))) for purpose in Purpose.values]
    preferences = PreferencesForm(posted(request), instance=Preferences.load())
    everything: list[ModelForm[Any]] = [*choices, preferences]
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
        "preferences": preferences,
        "usage": DailyUsage.objects.filter(day__gt=timezone.localdate() - timedelta(days=14)),
    }
    return render(request, "core/models.html", context)


def _choice_form(request: Request, choice: ModelChoice) -> ModelChoiceForm:
    form = EmbeddingChoiceForm if choice.purpose == Purpose.EMBEDDING else ModelChoiceForm
    return form(posted(request), instance=choice, prefix=choice.purpose)


@require_http_methods(["GET", "POST"])
def edit(request: Request, pk: int | None = None) -> HttpResponse:
    if request.htmx and request.method == "POST":  # older pages post their two trials to this address
        view = list_draft_models if "list" in request.POST else check_draft
        return view(request, pk)
    form = _endpoint_form(request, pk)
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
    """Test a saved endpoint, or else the environment's."""
    target = targets.from_endpoint(get_object_or_404(Endpoint, pk=pk)) if pk else targets.from_environment()
    return _diagnosis(request, _diagnose(target) if target else {})


@require_POST
def check_draft(request: Request, pk: int | None = None) -> HttpResponse:
    """Test what the form holds now. Nothing is saved."""
    form = _endpoint_form(request, pk)
    if not form.is_valid():
        return _diagnosis(request, {"problem": _errors_of(form)})
    return _diagnosis(request, _diagnose(targets.from_endpoint(form.instance)))


@require_POST
def list_draft_models(request: Request, pk: int | None = None) -> HttpResponse:
    """List the models of the endpoint that the form holds now. Nothing is saved."""
    form = _endpoint_form(request, pk)
    if not form.is_valid():
        return _diagnosis(request, {"problem": _errors_of(form)})
    try:
        names = list_models(targets.from_endpoint(form.instance))
    except Problem as problem:
        return _diagnosis(request, {"problem": problem})
    return _diagnosis(request, {"names": names, "listed": True})


def _endpoint_form(request: Request, pk: int | None) -> EndpointForm:
    if pk:
        return EndpointForm(posted(request), instance=get_object_or_404(Endpoint, pk=pk))
    return EndpointForm(posted(request), initial=EndpointForm.preset(request.GET.get("preset", "")))


def _errors_of(form: EndpointForm) -> str:
    return " ".join(f"{field.label}: {field.errors[0]}" for field in form if field.errors)


def _diagnosis(request: Request, context: dict[str, object]) -> HttpResponse:
    return render(request, "core/endpoint.html#diagnosis", context)


def _diagnose(target: Target) -> dict[str, object]:
    try:
        return asdict(try_endpoint(target))
    except Problem as problem:
        return {"problem": problem}
