"""The cues of each language, read from `cues/*.toml`. docs/hearing.md describes those files."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

SHORTHAND = re.compile(r"<([a-z_]+)>")


@dataclass(frozen=True)
class Cue:
    name: str
    kind: str
    weight: float
    pattern: re.Pattern[str]
    #: It counts only before the message has said anything else.
    opening: bool = False
    #: It counts in a question too.
    asked: bool = False
    #: It counts after "if" or "make sure" too.
    unguarded: bool = False
    #: Later cues do not see the words that it matched.
    claims: bool = False
    #: It counts only beside a symptom or a pasted error.
    with_trouble: bool = False
    #: It counts only where something good was said too.
    with_joy: bool = False
    #: It does not count beside good news.
    without_joy: bool = False


@dataclass(frozen=True)
class Language:
    script: re.Pattern[str]
    #: Other ways to write a character or a word, and the one that the cues use.
    characters: dict[int, int]
    spellings: dict[str, str]
    #: Where a clause ends without any punctuation.
    breaks: re.Pattern[str]
    filler: re.Pattern[str]
    question: re.Pattern[str]
    #: What follows one of these in a clause is wished for or supposed, and has not happened.
    guard: re.Pattern[str]
    #: One of these reaches to the end of its sentence.
    supposing: re.Pattern[str]
    cues: tuple[Cue, ...]


@cache
def languages() -> tuple[Language, ...]:
    paths = sorted((files(__package__) / "cues").iterdir(), key=lambda path: path.name)
    return tuple(read_language(path.read_text("utf-8")) for path in paths if path.name.endswith(".toml"))


def read_language(text: str) -> Language:
    data = tomllib.loads(text)

    def expand(pattern: str) -> str:
        return SHORTHAND.sub(lambda name: f"(?:{expand('|'.join(data['words'][name[1]]))})", pattern)

    def compiled(patterns: list[str], frame: str = "%s") -> re.Pattern[str]:
        # With ASCII, a Latin word has an edge where it meets a Chinese one.
        return re.compile(frame % expand(f"(?:{'|'.join(patterns)})"), re.MULTILINE | re.ASCII)

    whole_words = r"(?<!\w)%s(?!\w)" if data["spaced"] else "%s"
    cues = []
    for fields in data["cue"]:
        cues.append(Cue(pattern=compiled(fields.pop("any"), whole_words), **fields))
    return Language(
        script=re.compile(data["script"]),
        characters={ord(pair[0]): ord(pair[1]) for pair in data.get("characters", "").split()},
        spellings=_spellings(data),
        breaks=compiled(data["breaks"]),
        filler=compiled(data["filler"], whole_words),
        question=compiled(data["question"], whole_words),
        guard=compiled(data["guard"], whole_words),
        supposing=compiled(data["supposing"], whole_words),
        cues=tuple(cues),
    )


def _spellings(data: dict[str, Any]) -> dict[str, str]:
    spellings = {slip: word for word in data.get("often_mistyped", ()) for slip in _slips(word)}
    for word in data.get("not_mistyped", ()):
        spellings.pop(word, None)
    return {**spellings, **data.get("spellings", {})}


def _slips(word: str) -> Iterator[str]:
    """With one letter dropped, doubled, or swapped with the next."""
    for position in range(1, len(word)):
        before = word[:position]
        letter = word[position]
        after = word[position + 1 :]
        yield before + after
        yield before + letter + letter + after
        yield before + after[:1] + letter + after[1:]
