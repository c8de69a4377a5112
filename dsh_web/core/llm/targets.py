"""Which model serves which purpose."""

import os
from dataclasses import replace
from typing import Any

from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core.llm.parts import NoModel, Target, Usage
from dsh_web.core.llm.profiles import PROFILES, guess_profile
from dsh_web.core.models import DailyUsage, Endpoint, ModelChoice, Purpose

DEEPSEEK = PROFILES["deepseek"]


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _environment_key(url: str) -> str:
    """Each key goes only to its own endpoint."""
    own_url = _variable("DSH_WEB_MODEL_URL").rstrip("/")
    own_key = _variable("DSH_WEB_MODEL_KEY")
    if own_key and url == own_url:
        return own_key
    if url.removesuffix("/v1") == DEEPSEEK.url:
        return _variable("DEEPSEEK_API_KEY")
    return ""


def from_environment() -> Target | None:
    url = _variable("DSH_WEB_MODEL_URL").rstrip("/")
    if not url and not _variable("DEEPSEEK_API_KEY"):
        return None
    profile = "deepseek"
    if url:
        profile = _variable("DSH_WEB_MODEL_PROFILE") or guess_profile(url)
    if profile not in PROFILES:
        raise NoModel(_("DSH_WEB_MODEL_PROFILE must be one of %(names)s.") % {"names": ", ".join(PROFILES)})
    url = url or DEEPSEEK.url
    return Target(url, _variable("DSH_WEB_MODEL") or PROFILES[profile].model, profile, _environment_key(url))


def from_endpoint(endpoint: Endpoint) -> Target:
    key = endpoint.key or _environment_key(endpoint.url)
    model = endpoint.model or PROFILES[endpoint.profile].model
    return Target(endpoint.url, model, endpoint.profile, key, endpoint.context_tokens)


def target_for(purpose: str, model: str = "") -> Target:
    """The endpoint chosen for this purpose, else the environment's, else the first that was added."""
    choice = ModelChoice.objects.select_related("endpoint").filter(purpose=purpose).first() or ModelChoice()
    if purpose == Purpose.EMBEDDING:  # an endpoint's own model is one for chat
        model = model or choice.model or _variable("DSH_WEB_EMBEDDING_MODEL")
        if not model:
            raise NoModel(_("No embedding model is set."))
    target = from_endpoint(choice.endpoint) if choice.endpoint else from_environment()
    if target is None and (first := Endpoint.objects.first()):
        target = from_endpoint(first)
    if target is None:
        raise NoModel(_("No model is set. Add one under Settings → Models, or set DEEPSEEK_API_KEY."))
    return replace(target, model=model or choice.model or target.model)


def target_or_none(purpose: str) -> Target | None:
    try:
        return target_for(purpose)
    except NoModel:
        return None


def choose_model(purpose: str, model: str, key: str = "") -> None:
    """A key is saved for the endpoint that serves this purpose now, or for DeepSeek's if none does."""
    choice = ModelChoice.objects.filter(purpose=purpose).first() or ModelChoice(purpose)
    if key:
        target = target_or_none(purpose) or Target(DEEPSEEK.url, DEEPSEEK.model, "deepseek")
        fresh = Endpoint(name=target.url[:100], url=target.url, profile=target.profile_name, model=target.model)
        choice.endpoint = endpoint = choice.endpoint or Endpoint.objects.filter(url=target.url).first() or fresh
        endpoint.key = key
        endpoint.save()
    choice.model = model
    choice.save()


def count_usage(purpose: str, usage: Usage, calls: int = 1) -> None:
    today: dict[str, Any] = {"day": timezone.localdate(), "purpose": purpose}
    more = {
        "calls": F("calls") + calls,
        "input_tokens": F("input_tokens") + usage.input_tokens,
        "output_tokens": F("output_tokens") + usage.output_tokens,
    }
    while not DailyUsage.objects.filter(**today).update(**more):
        DailyUsage.objects.get_or_create(**today)
