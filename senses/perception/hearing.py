"""What a message says of the work: evidence is weighed across the person's own words."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from senses.engine.stimuli import BLAME, Kind
from senses.perception.clauses import Utterance, read_utterance
from senses.perception.languages import PLAIN, Cue
from senses.perception.leaning import leanings

JOYS = (Kind.PRAISE, Kind.CONFIRMED)
#: The evidence for a kind must come to this.
ENOUGH = 0.5
#: "Great, now fix the other error" is good news and a new task.
OVER_JOY = 0.75
PASTED_ERROR = 0.7
#: What is left of a complaint that comes with good news.
MIXED = 0.7
#: What is left of a cue in the middle of a long message.
FAR = 0.62
#: In clauses.
BESIDE = 2
#: In bytes of a person's own words. A longer message is more often a brief or an essay than a verdict.
LONG = 200


class Side(NamedTuple):
    """A column of the learned weights, which do not tell a rebuke from a setback, or praise from a confirmation."""

    column: str
    #: The first is heard when the words alone decide.
    kinds: tuple[Kind, ...]
    #: What stands for the words among the cues' names.
    name: str
    #: Added to its log-odds, to keep invented verdicts rare.
    offset: float
    #: What each verdict of the cues adds to its log-odds, at full strength.
    support: dict[str, float]
    #: What is taken from its log-odds, for each natural logarithm of a message's length past `LONG`.
    doubt_if_long: float = 0


SIDES = (
    Side(
        column="blame",
        kinds=(Kind.SETBACK, Kind.REBUKE),
        name="sounds_dissatisfied",
        offset=-1.2,
        support={Kind.REBUKE: 8, Kind.SETBACK: 6.5, Kind.TROUBLE: 4},
        doubt_if_long=1,
    ),
    Side(
        column="good",
        kinds=(Kind.CONFIRMED, Kind.PRAISE),
        name="sounds_satisfied",
        offset=-0.2,
        support={Kind.PRAISE: 7, Kind.CONFIRMED: 6, Kind.REBUKE: -7, Kind.SETBACK: -7},
    ),
    Side(
        column="trouble",
        kinds=(Kind.TROUBLE,),
        name="sounds_wrong",
        offset=1.2,
        support={Kind.TROUBLE: 3.5},
    ),
)


@dataclass(frozen=True)
class Heard:
    kind: str = PLAIN
    strength: float = 0.0
    #: The names of the cues behind it, heaviest first.
    because: tuple[str, ...] = ()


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
    utterance = read_utterance(text)
    findings = list(_findings(utterance))
    if utterance.has_pasted_error:
        findings.append(Finding(Kind.TROUBLE, "pasted_error", PASTED_ERROR))
    by_cues = _weigh(findings)
    unlearned = [cue for language in utterance.languages if not language.weights for cue in language.cues]
    if any(finding.cue in unlearned for finding in findings):
        return by_cues  # another language's weights cannot judge these words
    return _reconsidered(by_cues, findings, leanings(utterance), utterance.size)


def _reconsidered(by_cues: Heard, findings: list[Finding], odds: dict[str, float], size: int) -> Heard:
    """The words can hear what the cues missed, and overrule a verdict that they speak strongly against."""

    def odds_of(side: Side) -> float:
        support = side.support.get(by_cues.kind, 0) * by_cues.strength
        doubt = side.doubt_if_long * math.log(max(size / LONG, 1))
        return odds[side.column] + side.offset + support - doubt

    if not odds:
        return by_cues
    side = max(SIDES, key=odds_of)
    if odds_of(side) <= 0:
        return Heard()
    if by_cues.kind in side.kinds:
        return by_cues
    hints = [finding for finding in _of(findings, *side.kinds) if _holds(finding, [], [])]
    kind = max(side.kinds, key=lambda kind: _evidence(_of(hints, kind)))
    return Heard(str(kind), ENOUGH, (*_names(hints), side.name))


def _findings(utterance: Utterance) -> Iterator[Finding]:
    """The clauses stand one on each line, so that a cue's `^` and `$` are a clause's start and end."""
    clauses = utterance.clauses
    spoken = utterance.languages
    text = "\n".join(clause.text for clause in clauses)
    starts = [0, *accumulate(len(clause.text) + 1 for clause in clauses)]
    for cue in sorted((cue for language in spoken for cue in language.cues), key=lambda cue: not cue.claims):
        for match in cue.pattern.finditer(text):
            number = bisect_right(starts, match.start()) - 1
            clause = clauses[number]
            if cue.opening and not clause.opening:
                break
            if cue.claims:
                text = text[: match.start()] + re.sub(".", "§", match[0]) + text[match.end() :]
            before = clause.text[: match.start() - starts[number]]
            guarded = clause.supposed or any(language.guard.search(before) for language in spoken)
            if (guarded and not cue.unguarded) or (clause.asked and not cue.asked):
                continue
            weight = cue.weight if clause.near or cue.unguarded else cue.weight * FAR
            yield Finding(cue.kind, cue.name, weight, cue, number)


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
    return Heard(str(kind), round(share * _evidence(findings), 2), _names(findings))


def _names(findings: list[Finding]) -> tuple[str, ...]:
    heaviest_first = sorted(findings, key=lambda finding: -finding.weight)
    return tuple(dict.fromkeys(finding.name for finding in heaviest_first))
