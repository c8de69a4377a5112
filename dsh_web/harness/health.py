"""Whether each part is working."""

from django.conf import settings
from django.utils.translation import gettext as _

from dsh_web.core.background import overdue
from senses.models import Mind
from senses.warnings import workspace_warnings


def late_ticks() -> list[str]:
    return overdue({"pulse": settings.PULSE_SECONDS, "settle": settings.SETTLE_SECONDS})


def warnings(default: Mind) -> list[str]:
    found = workspace_warnings(default)
    if late_ticks():
        advice = (
            _("Start `dsh-web beat` and `dsh-web worker`.") if settings.REDIS_URL else _("Restart `dsh-web serve`.")
        )
        found.append(_("The ticks have stalled, so the workspaces are not being scanned.") + " " + advice)
    return found
