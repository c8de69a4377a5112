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
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path

from lives.cards.models import LoreEntry

logger = logging.getLogger(__name__)

SCRIPT = Path(__file__).with_name("pattern_process.py")
#: For all the keys of one turn.
SECONDS = 1.5
SPECIAL = frozenset("\\^$.|?*+()[]{}")
LITERAL = re.compile(r"/((?:\\.|[^\\/])+)/([dgimsuvy]*)")
FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}
WORD = re.compile(r"\w", re.ASCII)
NAMED_GROUP = re.compile(r"\(\?<(?=\w)")
NAMED_REFERENCE = re.compile(r"\\k<(\w+)>")


@dataclass(frozen=True)
class Search:
    key: str
    text: str
    case_sensitive: bool
    use_regex: bool
    whole_words: bool = False

    @property
    def is_pattern(self) -> bool:
        """A key with no special character is found sooner as plain text."""
        return bool(LITERAL.fullmatch(self.key) or (self.use_regex and SPECIAL.intersection(self.key)))

    def in_python(self) -> tuple[str, int]:
        """Cards hold JavaScript's patterns, bare or as /pattern/flags."""
        pattern = self.key
        flags = 0 if self.case_sensitive else int(re.IGNORECASE)
        if literal := LITERAL.fullmatch(self.key):
            pattern = literal[1]
            flags = sum(flag for letter, flag in FLAGS.items() if letter in literal[2])
        # In JavaScript a word ends where Chinese begins. Python can only do that by giving up other scripts' cases.
        has_other_cases = any(not each.isascii() and each.lower() != each.upper() for each in pattern)
        if "\\b" in pattern and not has_other_cases:
            flags |= re.ASCII
        return NAMED_REFERENCE.sub(r"(?P=\1)", NAMED_GROUP.sub("(?P<", pattern)), flags


@dataclass
class Findings:
    found: set[Search] = field(default_factory=set)
    invalid: set[Search] = field(default_factory=set)


def search_for(searches: Iterable[Search], deadline: float) -> Findings:
    """As many as can be before the deadline, which is a value of `time.monotonic()`."""
    findings = Findings()
    patterns = []
    fold = cache(str.casefold)
    for search in searches:
        if time.monotonic() > deadline:
            logger.warning("A lorebook has too many keys to search in time, so some were passed over")
            break
        if search.is_pattern:
            patterns.append(search)
            continue
        key = search.key if search.case_sensitive else search.key.casefold()
        text = search.text if search.case_sensitive else fold(search.text)
        if key in text and (not search.whole_words or _has_word(text, key)):
            findings.found.add(search)
    for search, ending in zip(patterns, _run(patterns, deadline), strict=False):
        if ending == "found":
            findings.found.add(search)
        elif ending != "absent":
            logger.info("The lore pattern %.100r counts as no match: it is %s", search.key, ending)
        if ending == "invalid":
            findings.invalid.add(search)
    return findings


def invalid_keys(entries: Sequence[LoreEntry]) -> list[list[str]]:
    """For each entry, the patterns among its keys that cannot be read."""
    searches = [
        [Search(key, "", entry.case_sensitive, entry.use_regex) for key in entry.all_keys if "{{" not in key]
        for entry in entries
    ]
    invalid = search_for(chain.from_iterable(searches), time.monotonic() + SECONDS).invalid
    return [[search.key for search in of_entry if search in invalid] for of_entry in searches]


def _has_word(text: str, key: str) -> bool:
    """Only Latin letters and digits join into words here, since Chinese has no spaces."""
    before = r"\b" if WORD.match(key[0]) else ""
    after = r"\b" if WORD.match(key[-1]) else ""
    return bool(re.search(before + re.escape(key) + after, text, re.ASCII))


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
