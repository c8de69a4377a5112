"""Searching for a lorebook's keys.

A regular expression can run for years, and holds the interpreter's lock meanwhile. So each card's
are run in a process of their own, which is ended when its time is up.
"""

import json
import logging
import re
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

logger = logging.getLogger(__name__)

SCRIPT = Path(__file__).with_name("pattern_process.py")
SPECIAL = frozenset("\\^$.|?*+()[]{}")
LITERAL = re.compile(r"/(.+)/([dgimsuvy]*)")
FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}
NAMED_GROUP = re.compile(r"\(\?<(?=\w)")


@dataclass(frozen=True)
class Search:
    key: str
    text: str
    case_sensitive: bool
    use_regex: bool

    @property
    def is_pattern(self) -> bool:
        """SillyTavern marks every key as a pattern, and most are plain words."""
        return self.use_regex and bool(SPECIAL.intersection(self.key) or LITERAL.fullmatch(self.key))

    def in_python(self) -> tuple[str, int]:
        """Cards hold JavaScript's patterns, bare or as /pattern/flags."""
        pattern = self.key
        flags = 0 if self.case_sensitive else int(re.IGNORECASE)
        if literal := LITERAL.fullmatch(self.key):
            pattern = literal[1]
            flags = sum(flag for letter, flag in FLAGS.items() if letter in literal[2])
        return NAMED_GROUP.sub("(?P<", pattern), flags


def successful(searches: Iterable[Search], deadline: float) -> set[Search]:
    """Those that find their key before the deadline, which is a value of `time.monotonic()`."""
    found = set()
    patterns = []
    folded: dict[str, str] = {}
    for search in searches:
        if time.monotonic() > deadline:
            logger.warning("A lorebook has too many keys to search in time, so some were passed over")
            break
        if search.is_pattern:
            patterns.append(search)
        elif search.case_sensitive:
            if search.key in search.text:
                found.add(search)
        else:
            if search.text not in folded:
                folded[search.text] = search.text.casefold()
            if search.key.casefold() in folded[search.text]:
                found.add(search)
    for search, ending in zip(patterns, _run(patterns, deadline), strict=False):
        if ending == "found":
            found.add(search)
        elif ending != "absent":
            logger.info("The lore pattern %.100r counts as no match: it is %s", search.key, ending)
    return found


def _run(searches: list[Search], deadline: float) -> list[str]:
    """How each ended, as far as the process came."""
    seconds = deadline - time.monotonic()
    if not searches or seconds <= 0:
        return []
    texts = list({search.text for search in searches})
    job = {"texts": texts, "searches": [[*search.in_python(), texts.index(search.text)] for search in searches]}
    command = [sys.executable, "-I", "-S", str(SCRIPT)]
    try:
        output = subprocess.run(command, input=json.dumps(job).encode(), capture_output=True, timeout=seconds).stdout
    except subprocess.TimeoutExpired as late:
        output = late.stdout or b""
    except OSError as error:
        logger.warning("Lore patterns could not be searched for: %s", error)
        return []
    endings = output.decode().split()
    if len(endings) < len(searches):
        logger.warning("Only %d of %d lore patterns were searched for in time", len(endings), len(searches))
    return endings
