"""What the user should know about their workspaces."""

from django.utils.translation import gettext as _

from senses.models import Mind, Room


def fallback_warning(default: Mind) -> str:
    if not default.fallback:
        return ""
    if default.has_local_room:
        warning = _("No workspace is set, so the current folder, %(path)s, stands in for now.")
    else:
        warning = _("No workspace is set. The current folder, %(path)s, is not a project, so it is not scanned.")
    return warning % {"path": default.workspace} + " " + _("Name one with --workspace, or under Settings → Senses.")


def workspace_warnings(default: Mind) -> list[str]:
    rooms = Room.objects.filter(mind__in=Mind.objects.watched().filter(remote=False))
    problems = [scan or write for scan, write in rooms.values_list("scan_problem", "write_problem")]
    return [warning for warning in (fallback_warning(default), *problems) if warning]
