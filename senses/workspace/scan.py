"""Reading a workspace's file times. Never their contents."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings

from dsh_web.core import limits
from dsh_web.core.background import stopping
from senses.workspace.ignoring import SKIPPED as SKIPPED
from senses.workspace.ignoring import Ignores

logger = logging.getLogger(__name__)

Entry = os.DirEntry[str]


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
    found = Scan()
    floor = 0.0
    for folder, entries in _folders(root):
        for entry in entries:
            try:
                if not entry.is_file(follow_symlinks=False):
                    continue
                status = entry.stat()
            except OSError as error:  # usually, it has just been deleted
                logger.debug("%s is left out of the scan: %s", Path(folder, entry.name), error.strerror)
                continue
            if found.file_count == limits.SCAN_FILES:
                found.truncated = True
                break
            found.file_count += 1
            modified = status.st_mtime
            if since < modified <= until:
                found.times.append(modified)
            if floor < modified <= until:
                found.newest.append(Change(modified, Path(folder, entry.name), status.st_size))
                if len(found.newest) == 50:
                    found.newest = _newest(found.newest)
                    floor = found.newest[-1].modified
        if found.truncated:
            break
    os.scandir(root).close()  # it may have vanished meanwhile
    found.newest = _newest(found.newest)
    return found


def _newest(changes: list[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: change.modified, reverse=True)[:10]


def walk(root: Path) -> Iterator[Path]:
    """All below it that is neither ignored nor ours. Raises InterruptedError when the app is stopping."""
    for folder, entries in _folders(root):
        yield Path(folder)
        yield from (Path(folder, entry.name) for entry in entries)


def _folders(root: Path) -> Iterator[tuple[str, list[Entry]]]:
    """Each folder, with what it holds besides folders. Links are not followed."""
    ours = {str(settings.DATA_DIR), str(settings.DSH_HOME / "inner-voice"), str(settings.DSH_HOME / "digital-life")}
    waiting = [(str(root), Ignores.at_root(root))]
    while waiting:
        if stopping.is_set():
            raise InterruptedError
        folder, rules = waiting.pop()
        with ExitStack() as stack:
            try:
                entries = _listing(folder, stack)
            except OSError as error:
                logger.info("%s is left out of the scan: %s", folder, error.strerror)
                continue
            if ".gitignore" in entries:
                rules = rules.with_file(os.path.join(folder, ".gitignore"))
            for name in [name for name, entry in entries.items() if entry.is_dir(follow_symlinks=False)]:
                del entries[name]
                path = os.path.join(folder, name)
                if path not in ours and not rules.ignores(name, is_folder=True):
                    waiting.append((path, rules.inside(name)))
            for name in rules.suspects(list(entries)):
                if rules.ignores(name, is_folder=False):
                    del entries[name]
            yield folder, list(entries.values())


def _listing(folder: str, stack: ExitStack) -> dict[str, Entry]:
    """Through an open folder, a file's time is read without walking its whole path again. Windows cannot open one."""
    source: int | str = folder
    if os.scandir in os.supports_fd:
        source = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        stack.callback(os.close, source)
    with os.scandir(source) as listing:
        return {entry.name: entry for entry in listing}
