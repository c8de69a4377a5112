"""Which model serves which purpose."""

import os
from dataclasses import replace

from django.utils.translation import gettext as _

from dsh_web.core.llm.parts import NoModel, Target
from dsh_web.core.llm.profiles import PROFILES, guess_profile


def from_environment() -> Target | None:
    """Each key goes only to its own endpoint."""
    model = os.environ.get("DSH_WEB_MODEL", "").strip()
    if url := os.environ.get("DSH_WEB_MODEL_URL", "").strip().rstrip("/"):
        profile = os.environ.get("DSH_WEB_MODEL_PROFILE") or guess_profile(url)
        if profile not in PROFILES:
            raise NoModel(_("DSH_WEB_MODEL_PROFILE must be one of %(names)s.") % {"names": ", ".join(PROFILES)})
        return Target(url, model or PROFILES[profile].model, profile, os.environ.get("DSH_WEB_MODEL_KEY", "").strip())
    if key := os.environ.get("DEEPSEEK_API_KEY", "").strip():
        return Target(PROFILES["deepseek"].url, model or PROFILES["deepseek"].model, "deepseek", key)
    return None


def target_for(purpose: str, model: str = "") -> Target:
    if target := from_environment():
        return replace(target, model=model or target.model)
    raise NoModel(_("No model is set. Add one under Settings → Models, or set DEEPSEEK_API_KEY."))
