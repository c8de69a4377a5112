"""Whether each part is working."""

from django.conf import settings
from django.utils.translation import gettext as _

from dsh_web.core.background import overdue
from dsh_web.core.storage import disk_is_full
from dsh_web.harness.contacts import unreadable_warnings
from dsh_web.site.backup import unfinished_restore_warning
from lives.memory.meaning import embedding_warning
from senses.models import Mind
from senses.workspace.warnings import workspace_warnings

PARTS = ("beat", "ticks", "models")


def _late_parts() -> list[str]:
    return overdue(dict.fromkeys(PARTS, settings.SWEEP_SECONDS))


def workers_are_running() -> bool:
    return len(_late_parts()) < len(PARTS)


def late_ticks() -> list[str]:
    return overdue({"pulse": settings.PULSE_SECONDS, "settle": settings.SETTLE_SECONDS})


def background_warning() -> str:
    if not (late := _late_parts()):
        return ""
    if "beat" in late:
        problem, command = _("Beat has stalled, so nothing is scanned or retried."), "dsh-web beat"
    else:
        problem, command = _("No worker is taking tasks, so scans, rewrites or replies are waiting."), "dsh-web worker"
    return f"{problem} " + _("Restart “%(command)s”.") % {"command": command if settings.REDIS_URL else "dsh-web serve"}


def warnings(default: Mind) -> list[str]:
    found = [
        *workspace_warnings(default),
        *unreadable_warnings(),
        background_warning(),
        unfinished_restore_warning(),
        embedding_warning(),
    ]
    if disk_is_full():
        found.append(_("The disk is full, so nothing new can be stored."))
    return [warning for warning in found if warning]
