"""The files under `<workspace>/.dsh/sensory/`: a view of the database, for those who read the plugin's files."""

import hashlib
import json
import logging
import shutil
import time
from collections.abc import Collection
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core.errors import Conflict
from dsh_web.core.files import write_atomically
from senses.basics.catalogue import SENSES
from senses.engine.state import DAY
from senses.history.snapshot import look
from senses.models import Mind, Room, SenseSettings
from senses.wording.readings import read, rounded

logger = logging.getLogger(__name__)

SET_ASIDE = "set-aside"
#: The key of a checksum over the rest of the file. The plugin keeps keys that it does not know, so a flag would lie.
SEAL = "dsh_web"
MOST_COPIES_A_DAY = 3
RIVAL_GONE_SECONDS = 3600


def sensory_folder(mind: Mind) -> Path:
    return Path(str(mind.workspace), ".dsh", "sensory")


def mirror(mind: Mind) -> None:
    room = Room.objects.get_or_create(mind=mind)[0]
    try:
        _write_files(mind, room)
        problem = ""
    except Conflict as conflict:
        problem = str(conflict)
    except OSError as error:
        problem = _("%(path)s cannot be written: %(why)s.") % {"path": sensory_folder(mind), "why": error.strerror}
    if room.write_problem != problem:
        if problem:
            logger.warning("The state files of the mind %s are not written. %s", mind, problem)
        Room.objects.filter(mind=mind).update(write_problem=problem)


def are_current(mind: Mind, disabled: Collection[str]) -> bool:
    """Whether the files will do for an idle mind, in which only time passes: the right ones, and not too old."""
    folder = sensory_folder(mind)
    now = time.time()
    for sense in SENSES:
        try:
            age = now - (folder / f"{sense}.json").stat().st_mtime
        except OSError:
            is_current = sense in disabled
        else:
            is_current = sense not in disabled and 0 <= age < settings.SETTLE_SECONDS
        if not is_current:
            return False
    return True


def is_ours(path: Path) -> bool:
    try:
        state = json.loads(path.read_bytes())
        return bool(state.pop(SEAL) == _seal(state))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return False


def _seal(state: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()[:16]


def _write_files(mind: Mind, room: Room) -> None:
    folder = sensory_folder(mind)
    for each in (folder.parent, folder):  # one at a time: a workspace that vanished must not come back
        if each.is_symlink():
            raise Conflict(_("%(path)s is a link, so nothing is written there.") % {"path": each})
        each.mkdir(exist_ok=True)
    if not (folder / ".gitignore").exists():
        write_atomically(folder / ".gitignore", "*\n", mode=0o644)
    snapshot = look(mind, disabled=SenseSettings.load().disabled)
    snapshot.room = room
    files = {sense: folder / f"{sense}.json" for sense in SENSES}
    foreign = [path for path in files.values() if path.is_file() and not is_ours(path)]
    _set_aside(folder, [path for path in foreign if path.stem not in snapshot.disabled])
    for sense, path in files.items():
        if sense not in snapshot.disabled:
            state = rounded(read(snapshot, sense))
            text = json.dumps(state | {SEAL: _seal(state)}, ensure_ascii=False, indent=2)
            write_atomically(path, text + "\n", mode=0o644, durable=False)
        elif path not in foreign:
            path.unlink(missing_ok=True)


def _set_aside(folder: Path, foreign: list[Path]) -> None:
    if not foreign:
        return
    now = time.time()
    copies = sum(now - copy.stat().st_mtime < DAY for copy in (folder / SET_ASIDE).glob("*"))
    rival_wrote_at = max(path.stat().st_mtime for path in foreign)
    if copies >= MOST_COPIES_A_DAY and now - rival_wrote_at < RIVAL_GONE_SECONDS:
        message = _(
            "Something else keeps writing to %(path)s, probably the dsh-sensorium plugin. "
            "dsh-web leaves those files alone until that has stopped for an hour."
        )
        raise Conflict(message % {"path": folder})
    aside = folder / SET_ASIDE / f"{timezone.now():%Y%m%dT%H%M%S.%f}"
    aside.mkdir(parents=True)
    logger.info("State files that another program wrote are copied to %s.", aside)
    for path in foreign:
        shutil.copy2(path, aside, follow_symlinks=False)
