"""The cues of each language, read from `cues/*.toml`, and its learned weights. docs/hearing.md describes the files."""

import csv
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

PLAIN = "plain"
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
    #: The class of each word that has one, such as NOT for "never".
    classes: dict[str, str]
    #: One word or, in a language without spaces, one character that is not part of a word with a class.
    word: re.Pattern[str]
    #: For each term, what it adds to the log-odds of each column. A language need not have any.
    weights: dict[str, dict[str, float]]


@cache
def languages() -> tuple[Language, ...]:
    folder = files(__package__) / "cues"
    names = sorted(path.name.removesuffix(".toml") for path in folder.iterdir() if path.name.endswith(".toml"))
    found = []
    for name in names:
        table = folder / f"{name}.tsv"
        weights = table.read_text("utf-8") if table.is_file() else ""
        found.append(read_language((folder / f"{name}.toml").read_text("utf-8"), weights))
    return tuple(found)


def read_language(text: str, weights: str = "") -> Language:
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
    classes = {word: name for name, words in data.get("classes", {}).items() for word in words.split()}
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
        classes=classes,
        word=re.compile(r"[^\W\d]+|\d+|§") if data["spaced"] else _unspaced_word(classes),
        weights=_weights(weights),
    )


def _unspaced_word(known: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(known, key=len, reverse=True)
    return re.compile("|".join([r"[a-z]+|\d+", *map(re.escape, longest_first), r"[\w§]"]))


def _weights(table: str) -> dict[str, dict[str, float]]:
    rows = csv.DictReader(table.splitlines(), delimiter="\t")
    return {row["term"]: {column: float(row[column]) for column in row if column != "term"} for row in rows}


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
