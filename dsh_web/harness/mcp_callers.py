"""Which folder an MCP call comes from. The protocol names none, so each harness is recognised by what it adds."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core.errors import Conflict
from dsh_web.harness import catching_up
from dsh_web.harness.models import Contact, Whereabouts
from senses.workspace.watching import Directory

#: A session that has had a hook within this time may be the one that is calling.
AT_WORK = timedelta(minutes=30)


def folder_of(harness: str, meta: Mapping[str, Any]) -> str | None:
    """`harness` is from the header that `connect` wrote, and `meta` is the request's `_meta`."""
    turn = meta.get("x-codex-turn-metadata")
    turn = turn if isinstance(turn, dict) else {}
    call = meta.get("claudecode/toolUseId")
    session = meta.get("sessionId") or turn.get("session_id")
    if cwd := _noted(f"claude-code:{call}" if call else f"codex:{session}"):
        return cwd
    workspaces = turn.get("workspaces")
    if isinstance(workspaces, dict) and len(workspaces) == 1:
        return str(next(iter(workspaces)))
    if call:  # hooks from before `PreToolUse` was one of them: the transcript may have the call
        catching_up.read_followed("claude-code")
        if cwd := _noted(f"claude-code:{call}"):
            return cwd
    return _only_folder_at_work(harness)


def _noted(key: str) -> str | None:
    return Whereabouts.objects.filter(key=key[:255]).values_list("cwd", flat=True).first()


def _only_folder_at_work(harness: str) -> str | None:
    recent = Whereabouts.objects.filter(harness=harness, at__gt=timezone.now() - AT_WORK)
    directory = Directory()
    if len({directory.owner(None, cwd) for cwd in recent.values_list("cwd", flat=True)}) > 1:
        message = _(
            "Sessions are at work in several projects, and this call does not say which it is from. "
            "Ask the user to run “dsh-web connect %(harness)s” again and restart the agent."
        )
        raise Conflict(message % {"harness": harness})
    return Contact.objects.filter(harness=harness).values_list("cwd", flat=True).first()
