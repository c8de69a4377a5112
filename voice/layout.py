"""The plugin's layout of a day file, and merging our entries into a file that others write to as well."""

import hashlib
import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from dsh_web.core.text import one_line, storable

HEADING = re.compile(r"\ufeff?[-*] +(\d{1,2})[:：](\d\d)\s*")
RAW = re.compile(r"(?:raw ?[:：]|原文[:：])\s*")
LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
ANY_HEADING = re.compile(r"(?<![^\r\n])[-*] +(\d{1,2})[:：](\d\d)[ \t]*[\r\n]")


def render(clock: str, label: str, line: str, raw: str) -> str:
    """Each text is put on one line, so none can forge another entry."""
    middle = f"  {one_line(label)}：{one_line(line)}\n" if line else ""
    return f"- {clock}\n{middle}  raw: {one_line(raw)}\n"


def fingerprint(block: str) -> str:
    """Its number of lines and a digest: enough to find it again, with none of its text, which may hold a secret.

    An editor may have changed the line ends, or added a byte-order mark.
    """
    lines = [line.lstrip("\ufeff").rstrip() for line in LINE.findall(storable(block))]
    return f"{len(lines)}:{hashlib.sha256(chr(10).join(lines).encode()).hexdigest()[:24]}"


def _clock(text: str) -> str:
    heading = HEADING.fullmatch(text.partition("\n")[0].partition("\r")[0])
    return f"{heading[1]:0>2}:{heading[2]}" if heading else ""


def _segments(text: str, written: Iterable[tuple[int, str]]) -> Iterator[tuple[int | None, str]]:
    """Each entry of ours with its id, and each other line with None."""
    owners: dict[str, list[int]] = defaultdict(list)
    for key, mark in written:
        owners[mark].append(key)
    lengths = sorted({int(mark.partition(":")[0]) for mark in owners}, reverse=True)
    lines = LINE.findall(text)
    found = set()
    position = 0
    while position < len(lines):
        possible_lengths = lengths if HEADING.fullmatch(lines[position]) else ()
        for length in possible_lengths:
            block = "".join(lines[position : position + length])
            if keys := [key for key in owners.get(fingerprint(block), ()) if key not in found]:
                found.add(keys[0])
                yield keys[0], block
                position += length
                break
        else:
            yield None, lines[position]
            position += 1


def keys_in(text: str, written: Iterable[tuple[int, str]]) -> set[int]:
    return {key for key, _text in _segments(text, written) if key is not None}


def merge(text: str, written: Collection[tuple[int, str]], wanted: dict[int, str]) -> str:
    """`text` with the blocks whose fingerprints are `written` replaced by those wanted now. All else stays as it is."""
    segments = list(_segments(text, written))
    present = {key for key, _text in segments}
    if missing := {key for key, _mark in written if key in wanted} - present:
        theirs = parse("".join(part for key, part in segments if key is None))[0]
        present |= {key for key in missing if edited_version(wanted[key], theirs)}
    new = deque(block for key, block in wanted.items() if key not in present)
    parts: list[str] = []
    for key, part in segments:
        while new and _clock(new[0]) < _clock(part) and not part.startswith("\ufeff"):
            parts.append(new.popleft())
        parts.append(part if key is None else wanted.get(key, ""))
    if new and parts and parts[-1][-1:] not in ("\n", "\r", ""):
        parts.append("\n")
    return "".join([*parts, *new])


def edited_version(block: str, theirs: list["Written"]) -> str | None:
    """What the user has made of it in the file. Their version then stands for it."""
    same_minute = [entry.block for entry in theirs if entry.clock == _clock(block)]
    return next(iter(get_close_matches(block, same_minute, 1)), None)


def split_at(text: str, clock: str) -> tuple[str, str]:
    """Before the first entry of that minute or later."""
    later = (heading for heading in ANY_HEADING.finditer(text) if f"{heading[1]:0>2}:{heading[2]}" >= clock)
    position = next((heading.start() for heading in later), len(text))
    return text[:position], text[position:]


@dataclass(frozen=True)
class Written:
    """An entry as it stands in a file."""

    clock: str
    line: str
    raw: str
    block: str


def parse(text: str) -> tuple[list[Written], list[int]]:
    """The entries, in either of the plugin's layouts, and the numbers of the lines that belong to none."""
    entries = []
    strays = []
    lines = LINE.findall(text)
    position = 0
    while position < len(lines):
        end = position + 1
        clock = _clock(lines[position])
        while clock and end < len(lines) and lines[end][0] in " \t\u3000" and lines[end].strip():
            end += 1
        body = [line.strip() for line in lines[position + 1 : end]]
        if body and clock <= "23:59" and clock[3:] < "60":
            start = next((number for number, line in enumerate(body) if RAW.match(line)), len(body))
            line = re.split("：|: ", " ".join(body[:start]), maxsplit=1)[-1]
            raw = RAW.sub("", " ".join(body[start:]), count=1)
            entries.append(Written(clock, one_line(line), one_line(raw), "".join(lines[position:end])))
        elif lines[position].strip("\ufeff \t\r\n"):
            strays.append(position + 1)
        position = end
    return entries, strays
