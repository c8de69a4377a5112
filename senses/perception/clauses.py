"""A message as hearing reads it: the person's own words, in lower case, cut into clauses."""

import re
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from senses.perception.languages import Language, languages
from senses.perception.pastes import split_message

#: A verdict comes at the start or the end. Deeper in a long brief, the same words describe something else.
#: The distances are in bytes of UTF-8, so that they hold about as much in Chinese as in English.
NEAR_START = 220
NEAR_END = 70

#: The semicolon is the next key along.
APOSTROPHE = re.compile("['’]|(?<=n);(?=t)")
WORD = re.compile(r"[a-z]+")
SENTENCE = re.compile(r"((?:[^.!?。\n]|\.(?=\w))+)([.!?。\n]*)")
PAUSE = re.compile(r"[,;:、…~—–(){}\[\]*|]+| -+ |(?<=[👍👎🎉])|(?=[👍👎🎉])")
#: So many question marks are a remark in themselves, and become a clause that a cue can match.
DISBELIEF = "???"
NUMBERING = re.compile(r"^[\W\d]*?(?=[^\W\d]|[👍👎🎉]|\d\d\d)")


class Clause(NamedTuple):
    text: str
    asked: bool
    #: It follows a condition in the same sentence.
    supposed: bool
    #: Nothing but "ok" or "hmm" comes before it.
    opening: bool = False
    #: It is near the message's start or end.
    near: bool = False

    @property
    def size(self) -> int:
        return len(self.text.encode(errors="replace"))


@dataclass(frozen=True)
class Utterance:
    clauses: list[Clause]
    languages: list[Language]
    has_pasted_error: bool

    @property
    def size(self) -> int:
        return sum(clause.size for clause in self.clauses)


def read_utterance(text: str) -> Utterance:
    message = split_message(text)
    words = unicodedata.normalize("NFKC", message.words).casefold()
    spoken = [language for language in languages() if language.script.search(words)]
    return Utterance(_placed(_clauses(words, spoken), spoken), spoken, message.has_pasted_error)


def _clauses(words: str, spoken: list[Language]) -> list[Clause]:
    words = APOSTROPHE.sub("", words)
    for language in spoken:
        words = _respelt(words, language)
    clauses = []
    for sentence, ending in SENTENCE.findall(words):
        for language in spoken:
            sentence = language.breaks.sub(",", sentence)
        parts = [" ".join(NUMBERING.sub("", part).split()) for part in PAUSE.split(sentence)]
        parts = [part for part in parts if part.strip("§ ")]
        supposed = False
        for number, part in enumerate(parts, 1):
            asks = any(language.question.search(part) for language in spoken)
            clauses.append(Clause(part, asks or ("?" in ending and number == len(parts)), supposed))
            supposed = supposed or any(language.supposing.search(part) for language in spoken)
        if DISBELIEF in ending:
            clauses.append(Clause(DISBELIEF, asked=True, supposed=False))
    return clauses


def _respelt(words: str, language: Language) -> str:
    words = words.translate(language.characters) if language.characters else words
    return WORD.sub(lambda word: language.spellings.get(word[0], word[0]), words) if language.spellings else words


def _placed(clauses: list[Clause], spoken: list[Language]) -> list[Clause]:
    sizes = [clause.size + 1 for clause in clauses]
    before = 0
    after = sum(sizes)
    opening = True
    placed = []
    for clause, size in zip(clauses, sizes, strict=True):
        after -= size
        placed.append(clause._replace(opening=opening, near=before < NEAR_START or after < NEAR_END))
        before += size
        opening = opening and _is_filler(clause.text, spoken)
    return placed


def _is_filler(text: str, spoken: list[Language]) -> bool:
    for language in spoken:
        text = language.filler.sub("", text)
    return not text.strip("§ ")
