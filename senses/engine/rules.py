"""Rule tables. A row reads `word if signal >= number and flag`, and the first row that holds wins."""

import operator
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache

Signals = Mapping[str, float]
Table = tuple[str, ...]

COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
CONDITION = re.compile(r"(\w+)(?: ?(>=|<=|>|<) ?(-?(?:\d+|\d*\.\d+)))?", re.ASCII)


@dataclass(frozen=True)
class Rule:
    word: str
    conditions: tuple[tuple[str, Callable[[float, float], bool], float], ...]


@lru_cache(maxsize=512)
def parse(table: Table) -> tuple[Rule, ...]:
    rules = []
    for row in table:
        word, _, clauses = " ".join(row.split()).partition(" if ")
        conditions = []
        for clause in clauses.split(" and ") if clauses else ():
            if not (match := CONDITION.fullmatch(clause)):
                raise ValueError(f"“{clause}” is not a condition such as “arousal >= .5”")
            conditions.append((match[1], COMPARISONS[match[2] or ">"], float(match[3] or 0)))
        rules.append(Rule(word, tuple(conditions)))
    return tuple(rules)


def choose(table: Table, signals: Signals) -> str:
    *rules, otherwise = parse(table)
    for rule in rules:
        for signal, compare, threshold in rule.conditions:
            # A value that is on a threshold must not fall either side of it by floating-point noise.
            if not compare(round(signals[signal], 12), threshold):
                break
        else:
            return rule.word
    return otherwise.word


def check(table: Table, words: Collection[str], signals: Collection[str]) -> None:
    rules = parse(table)
    if not rules or rules[-1].conditions:
        raise ValueError("the last row must be a word with no condition")
    for rule in rules:
        if rule.word not in words:
            raise ValueError(f"“{rule.word}” is not one of {', '.join(words)}")
        check_signals([signal for signal, _, _ in rule.conditions], signals)


def check_signals(used: Collection[str], known: Collection[str]) -> None:
    for signal in used:
        if signal not in known:
            raise ValueError(f"“{signal}” is not known here; use {', '.join(known)}")


def weigh(formula: Mapping[str, float], signals: Signals) -> float:
    return clamp(sum(weight * signals[signal] for signal, weight in formula.items()))


def clamp(value: float, lowest: float = 0.0) -> float:
    return min(1.0, max(lowest, value))
