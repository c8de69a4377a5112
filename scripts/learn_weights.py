"""Learn a language's table of word weights from labelled prompts.

    python scripts/learn_weights.py senses/perception/cues/en.toml prompts.jsonl --without github npm

Each line of prompts is a JSON object with `text`, `label` (a kind) and `repo` (whose prompt it is). The table is
written beside the language's file. With `--refine`, the table that is there is adjusted instead of replaced.
docs/hearing.md describes the method.
"""

import argparse
import json
import math
import random
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from senses.perception.clauses import read_utterance
from senses.perception.hearing import SIDES
from senses.perception.languages import PLAIN, Language, read_language
from senses.perception.leaning import terms

COLUMNS = [PLAIN, *(side.column for side in SIDES)]
COLUMN_OF = {PLAIN: PLAIN} | {kind: side.column for side in SIDES for kind in side.kinds}
#: The rarer kinds count for more.
IMPORTANCE = {PLAIN: 1, "blame": 2, "good": 4, "trouble": 1.5}
#: A term that fewer repositories use may be a name, or belong to one project.
FEWEST_REPOSITORIES = 5
MOST_TERMS = 2500
ROUNDS = 12
RATE = 0.2
#: How strongly weights are drawn towards zero.
SHRINKAGE = 2.5
#: How strongly they are drawn towards a table that is being refined, which already stands for many prompts.
REFINING_SHRINKAGE = 20

Weights = dict[str, list[float]]


class Example(NamedTuple):
    terms: dict[str, float]
    column: str
    repository: str


def read_example(prompt: dict[str, str], language: Language) -> Example:
    return Example(terms(read_utterance(prompt["text"]), language), COLUMN_OF[prompt["label"]], prompt["repo"])


def learn(examples: list[Example], without: Collection[str] = (), start: Weights | None = None) -> Weights:
    """Fit every common term, and then fit again with only those that weigh most."""
    start = start or {}
    users = defaultdict(set)
    for example in examples:
        for term in example.terms:
            users[term].add(example.repository)
    common = [*start, *(term for term in users if len(users[term]) >= FEWEST_REPOSITORIES)]
    weights = _fit(examples, [term for term in common if set(term.split()).isdisjoint(without)], start)
    heaviest_first = sorted(weights, key=lambda term: min(weights[term]) - max(weights[term]))
    return _fit(examples, heaviest_first[:MOST_TERMS], start)


def _fit(examples: list[Example], kept: list[str], start: Weights) -> Weights:
    """Multinomial logistic regression with an L2 penalty, by stochastic gradient descent."""
    anchors = {term: start.get(term, [0.0] * len(COLUMNS)) for term in kept}
    weights = {term: list(row) for term, row in anchors.items()}
    shrinkage = REFINING_SHRINKAGE if start else SHRINKAGE
    rows = [
        ([(weights[term], share) for term, share in example.terms.items() if term in weights], example.column)
        for example in examples
    ]
    shuffler = random.Random(0)
    for number in range(ROUNDS):
        rate = RATE * (1 - number / ROUNDS) ** 2
        for term, row in weights.items():
            _draw_towards(row, anchors[term], rate * shrinkage)
        shuffler.shuffle(rows)
        for present, answer in rows:
            _step(present, answer, rate * IMPORTANCE[answer])
    return weights


def _draw_towards(row: list[float], anchor: list[float], pull: float) -> None:
    row[:] = [(weight + pull * aim) / (1 + pull) for weight, aim in zip(row, anchor, strict=True)]


def _step(present: list[tuple[list[float], float]], answer: str, rate: float) -> None:
    odds = [math.exp(sum(row[place] * share for row, share in present)) for place in range(len(COLUMNS))]
    for place, column in enumerate(COLUMNS):
        change = rate * ((column == answer) - odds[place] / sum(odds))
        for row, share in present:
            row[place] += change * share


def from_table(language: Language) -> Weights:
    return {term: [row.get(column, 0.0) for column in COLUMNS] for term, row in language.weights.items()}


def as_table(weights: Weights) -> str:
    """Each weight is given against that of `plain`."""
    lines = ["\t".join(["term", *COLUMNS[1:]])]
    for term, (plain, *others) in sorted(weights.items()):
        lines.append("\t".join([term, *(f"{weight - plain:z.2f}" for weight in others)]))
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("language", type=Path)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("--without", nargs="*", default=[], metavar="WORD", help="names to keep out of the table")
    parser.add_argument("--refine", action="store_true", help="start from the language's present table")
    arguments = parser.parse_args()
    table = arguments.language.with_suffix(".tsv")
    present = table.read_text("utf-8") if arguments.refine else ""
    language = read_language(arguments.language.read_text("utf-8"), present)
    with arguments.prompts.open(encoding="utf-8") as lines:
        examples = [read_example(json.loads(line), language) for line in lines]
    weights = learn(examples, arguments.without, from_table(language))
    table.write_text(as_table(weights), "utf-8")


if __name__ == "__main__":
    main()
