"""What a message says of the work: evidence is weighed across the person's own words."""

import math
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from senses.engine.stimuli import BLAME, Kind
from senses.perception.languages import Cue, Language, languages
from senses.perception.pastes import split_message

PLAIN = "plain"
JOYS = (Kind.PRAISE, Kind.CONFIRMED)
#: The evidence for a kind must come to this.
ENOUGH = 0.5
#: "Great, now fix the other error" is good news and a new task.
OVER_JOY = 0.6
PASTED_ERROR = 0.7
#: What is left of a complaint that comes with good news.
MIXED = 0.7
#: A verdict comes at the start or the end. Deeper in a long brief, the same words describe something else.
#: The distances are in bytes of UTF-8, so that they hold about as much in Chinese as in English.
NEAR_START = 220
NEAR_END = 70
FAR = 0.62
#: In clauses.
BESIDE = 1

WORD = re.compile(r"[a-z]+")
SENTENCE = re.compile(r"((?:[^.!?。\n]|\.(?=\w))+)([.!?。\n]*)")
PAUSE = re.compile(r"[,;:、…~—–(){}\[\]*|]+| -+ |(?<=[👍👎🎉])|(?=[👍👎🎉])")
NUMBERING = re.compile(r"^[\W\d]*?(?=[^\W\d]|[👍👎🎉]|\d\d\d)")


@dataclass(frozen=True)
class Heard:
    kind: str = PLAIN
    strength: float = 0.0
    #: The names of the cues behind it, heaviest first.
    because: tuple[str, ...] = ()


class Clause(NamedTuple):
    text: str
    asked: bool
    #: It follows a condition in the same sentence.
    supposed: bool


class Finding(NamedTuple):
    kind: str
    name: str
    weight: float
    cue: Cue | None = None
    #: The number of its clause. A pasted error has none, and stands beside every clause.
    clause: int | None = None

    def is_beside(self, others: "list[Finding]") -> bool:
        return any(other.clause is None or abs(other.clause - (self.clause or 0)) <= BESIDE for other in others)


def hear(text: str) -> Heard:
    message = split_message(text)
    words = unicodedata.normalize("NFKC", message.words).casefold()
    spoken = [language for language in languages() if language.script.search(words)]
    findings = list(_findings(_clauses(words, spoken), spoken))
    if message.has_pasted_error:
        findings.append(Finding(Kind.TROUBLE, "pasted_error", PASTED_ERROR))
    return _weigh(findings)


def _clauses(words: str, spoken: list[Language]) -> list[Clause]:
    words = re.sub("['’]", "", words)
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
    return clauses


def _respelt(words: str, language: Language) -> str:
    words = words.translate(language.characters) if language.characters else words
    return WORD.sub(lambda word: language.spellings.get(word[0], word[0]), words) if language.spellings else words


def _findings(clauses: list[Clause], spoken: list[Language]) -> Iterator[Finding]:
    """The clauses stand one on each line, so that a cue's `^` and `$` are a clause's start and end."""
    text = "\n".join(clause.text for clause in clauses)
    starts = [0, *accumulate(len(clause.text) + 1 for clause in clauses)]
    sizes = [0, *accumulate(len(clause.text.encode()) + 1 for clause in clauses)]
    opening = _opening(clauses, spoken)
    for cue in sorted((cue for language in spoken for cue in language.cues), key=lambda cue: not cue.claims):
        for match in cue.pattern.finditer(text):
            number = bisect_right(starts, match.start()) - 1
            if cue.opening and number > opening:
                break
            if cue.claims:
                text = text[: match.start()] + re.sub(".", "§", match[0]) + text[match.end() :]
            clause = clauses[number]
            before = clause.text[: match.start() - starts[number]]
            guarded = clause.supposed or any(language.guard.search(before) for language in spoken)
            if (guarded and not cue.unguarded) or (clause.asked and not cue.asked):
                continue
            near = sizes[number] < NEAR_START or sizes[-1] - sizes[number + 1] < NEAR_END
            yield Finding(cue.kind, cue.name, cue.weight if near or cue.unguarded else cue.weight * FAR, cue, number)


def _opening(clauses: list[Clause], spoken: list[Language]) -> int:
    """The number of the first clause that is more than "ok" or "hmm"."""
    for number, clause in enumerate(clauses):
        rest = clause.text
        for language in spoken:
            rest = language.filler.sub("", rest)
        if rest.strip("§ "):
            return number
    return len(clauses) - 1


def _of(findings: list[Finding], *kinds: str) -> list[Finding]:
    return [finding for finding in findings if finding.kind in kinds]


def _evidence(findings: list[Finding]) -> float:
    """Each cue counts once, where it weighs most."""
    by_cue = {id(finding.cue): finding.weight for finding in sorted(findings, key=lambda finding: finding.weight)}
    return 1 - math.prod(1 - weight for weight in by_cue.values())


def _holds(finding: Finding, trouble: list[Finding], joy: list[Finding]) -> bool:
    cue = finding.cue
    if cue is None:
        return True
    if cue.with_trouble and not finding.is_beside(trouble):
        return False
    if cue.with_joy and not joy:
        return False
    return not (cue.without_joy and finding.is_beside(joy))


def _weigh(findings: list[Finding]) -> Heard:
    joy = max((_of(findings, kind) for kind in JOYS), key=_evidence)
    joy = joy if _evidence(joy) >= ENOUGH else []
    trouble = _of(findings, Kind.TROUBLE)
    trouble = trouble if _evidence(trouble) >= ENOUGH else []
    findings = [finding for finding in findings if _holds(finding, trouble, joy)]
    complaints = {
        Kind.REBUKE: _of(findings, Kind.REBUKE),
        Kind.SETBACK: _of(findings, *BLAME),  # what falls short of a rebuke still adds to a setback
        Kind.TROUBLE: _of(findings, Kind.TROUBLE),
    }
    for kind, complaint in complaints.items():
        if _evidence(complaint) >= (OVER_JOY if joy and kind == Kind.TROUBLE else ENOUGH):
            return _heard(kind, complaint, MIXED if joy else 1)
    return _heard(joy[0].kind, joy, 1) if joy else Heard()


def _heard(kind: str, findings: list[Finding], share: float) -> Heard:
    names = [finding.name for finding in sorted(findings, key=lambda finding: -finding.weight)]
    return Heard(str(kind), round(share * _evidence(findings), 2), tuple(dict.fromkeys(names)))
