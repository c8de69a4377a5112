"""Reading a workspace's file times. Never their contents."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import rignore
from django.conf import settings

from dsh_web.core import limits
from dsh_web.core.background import stopping

SKIPPED = (".git", ".dsh", "node_modules", ".venv", "venv", "__pycache__", ".cache", "dist", "build", "target")


@dataclass(frozen=True, order=True)
class Change:
    modified: float
    path: Path
    size: int


@dataclass
class Scan:
    file_count: int = 0
    truncated: bool = False
    #: The time of each file that was modified in the window asked about.
    times: list[float] = field(default_factory=list)
    #: The ten files modified last, newest first, however long ago. Future dates are left out.
    newest: list[Change] = field(default_factory=list)


def scan(root: Path, since: float, until: float) -> Scan:
    """Raises OSError if the folder itself cannot be read: that is not a room that emptied."""
    os.scandir(root).close()
    found, floor = Scan(), 0.0
    for path in walk(root):
        try:
            status = os.lstat(path)
        except OSError:
            continue
        if not stat.S_ISREG(status.st_mode):
            continue
        if found.file_count == limits.SCAN_FILES:
            found.truncated = True
            break
        found.file_count += 1
        modified = status.st_mtime
        if since < modified <= until:
            found.times.append(modified)
        if floor < modified <= until:
            found.newest.append(Change(modified, path, status.st_size))
            if len(found.newest) == 500:
                found.newest = _newest(found.newest)
                floor = found.newest[-1].modified
    os.scandir(root).close()  # it may have vanished meanwhile
    found.newest = _newest(found.newest)
    return found


def _newest(changes: list[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: change.modified, reverse=True)[:10]


def walk(root: Path) -> Iterator[Path]:
    """All below it that is neither ignored nor ours. Raises InterruptedError when the app is stopping."""
    ours = [settings.DATA_DIR, settings.DSH_HOME / "inner-voice", settings.DSH_HOME / "digital-life"]
    inside = [folder.relative_to(root).as_posix() for folder in ours if folder.is_relative_to(root)]
    walker = rignore.walk(
        root,
        ignore_hidden=False,
        read_ignore_files=False,
        read_global_git_ignore=False,
        # A dotfiles repository in the home folder often ignores everything below it.
        read_parents_ignores=False,
        require_git=False,
        follow_links=False,
        overrides=[f"!{name}/" for name in SKIPPED] + ["!/" + _literal(folder) for folder in inside],
    )
    while not stopping.is_set():
        try:
            yield next(walker)  # type: ignore[misc]
        except StopIteration:
            return
        except (OSError, ValueError):  # an unreadable folder, or a name that is not UTF-8; the walker goes on
            continue
    raise InterruptedError


def _literal(path: str) -> str:
    return "".join(f"[{char}]" if char in "*?[{}" else char for char in path)
