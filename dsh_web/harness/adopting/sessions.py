"""The past sessions of Claude Code and Codex, for the workspaces that are watched."""

import os
from collections.abc import Callable
from pathlib import Path

from django.utils import timezone

from dsh_web.harness import logs
from dsh_web.harness.adopting.ledger import Ledger
from dsh_web.harness.connectors.hooks import claude_home, codex_home
from dsh_web.harness.events import Event
from dsh_web.harness.models import Adoption
from dsh_web.harness.readers.registry import READERS
from senses.history.settling import settle_mind
from senses.models import Mind
from senses.workspace.watching import Directory, note_unwatched

#: Where each keeps its logs.
HOMES = {"claude-code": claude_home, "codex": codex_home}
PATTERNS = {
    "claude-code": ("projects/*/*.jsonl", "projects/*/*/subagents/**/agent-*.jsonl"),
    "codex": ("sessions/**/rollout-*.jsonl", "sessions/**/rollout-*.jsonl.zst", "archived_sessions/rollout-*.jsonl*"),
}
REPORTED = ("sessions", "events", "entries")


def has_past_logs(harness: str) -> bool:
    return any(any(HOMES[harness]().glob(pattern)) for pattern in PATTERNS[harness])


def past_logs(harness: str) -> list[Path]:
    """Oldest first."""
    found = [path for pattern in PATTERNS[harness] for path in HOMES[harness]().glob(pattern) if path.is_file()]
    return sorted(found, key=os.path.getmtime)


def adopt_sessions(harness: str, progress: Callable[[int, int], None], *, dry: bool = False) -> Ledger:
    ledger = Ledger(dry, kinds=REPORTED)
    paths = past_logs(harness)
    sessions: set[str] = set()
    for done, path in enumerate(paths):
        progress(done, len(paths))
        sessions |= _adopt_log(harness, path, ledger)
    progress(len(paths), len(paths))
    ledger.taken["sessions"] = len(sessions)
    if not dry:
        note_unwatched(ledger.unwatched)
        for mind in Mind.objects.filter(unsettled=True):
            settle_mind(mind)
        reports = Adoption.load().session_reports
        reports[harness] = ledger.report() | {"at": timezone.now().isoformat()}
        Adoption.objects.update(session_reports=reports)
    return ledger


def _adopt_log(harness: str, path: Path, ledger: Ledger) -> set[str]:
    """Returns the sessions that it added to."""
    log = logs.LogFile(path)
    reader = READERS[harness](READERS[harness].header_for(path))
    directory = Directory()
    sessions = set()
    for batch in logs.batches(reader.read(log.natives())):
        watched = [event for event in batch if _is_watched(event, directory, ledger)]
        before = ledger.taken["events"]
        ledger.take_events(watched, harness, directory)
        if ledger.taken["events"] > before:
            sessions |= {event.session for event in watched if event.session}
    if log.damage:
        ledger.skip(path, log.damage)
    ledger.skip_unreadable(path, reader)
    return sessions


def _is_watched(event: Event, directory: Directory, ledger: Ledger) -> bool:
    if not event.cwd:
        return False
    mind = directory.owner(None, event.cwd)
    if mind is None:
        ledger.unwatched.add(event.cwd)
    return mind is not None and not mind.paused
