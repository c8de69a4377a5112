"""Learn a language's table of word weights from labelled prompts.

    python scripts/learn_weights.py senses/perception/cues/en.toml prompts.jsonl --without github npm

Each line of prompts is a JSON object with `text`, `label` (a kind) and `repo` (whose prompt it is). The table is
written beside the language's file. docs/hearing.md describes the method.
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

Weights = dict[str, list[float]]


class Example(NamedTuple):
    terms: dict[str, float]
    column: str
    repository: str


def read_example(prompt: dict[str, str], language: Language) -> Example:
    return Example(terms(read_utterance(prompt["text"]), language), COLUMN_OF[prompt["label"]], prompt["repo"])


def learn(examples: list[Example], without: Collection[str] = ()) -> Weights:
    """Fit every common term, and then fit again with only those that weigh most."""
    users = defaultdict(set)
    for example in examples:
        for term in example.terms:
            users[term].add(example.repository)
    common = [term for term in users if len(users[term]) >= FEWEST_REPOSITORIES]
    weights = _fit(examples, [term for term in common if set(term.split()).isdisjoint(without)])
    heaviest_first = sorted(weights, key=lambda term: min(weights[term]) - max(weights[term]))
    return _fit(examples, heaviest_first[:MOST_TERMS])


def _fit(examples: list[Example], kept: list[str]) -> Weights:
    """Multinomial logistic regression with an L2 penalty, by stochastic gradient descent."""
    weights = {term: [0.0] * len(COLUMNS) for term in kept}
    rows = [
        ([(weights[term], share) for term, share in example.terms.items() if term in weights], example.column)
        for example in examples
    ]
    shuffler = random.Random(0)
    for number in range(ROUNDS):
        rate = RATE * (1 - number / ROUNDS) ** 2
        for row in weights.values():
            row[:] = [weight * (1 - rate * SHRINKAGE) for weight in row]
        shuffler.shuffle(rows)
        for present, answer in rows:
            _step(present, answer, rate * IMPORTANCE[answer])
    return weights


def _step(present: list[tuple[list[float], float]], answer: str, rate: float) -> None:
    odds = [math.exp(sum(row[place] * share for row, share in present)) for place in range(len(COLUMNS))]
    for place, column in enumerate(COLUMNS):
        change = rate * ((column == answer) - odds[place] / sum(odds))
        for row, share in present:
            row[place] += change * share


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
    arguments = parser.parse_args()
    language = read_language(arguments.language.read_text("utf-8"))
    with arguments.prompts.open(encoding="utf-8") as lines:
        examples = [read_example(json.loads(line), language) for line in lines]
    table = as_table(learn(examples, arguments.without))
    arguments.language.with_suffix(".tsv").write_text(table, "utf-8")


if __name__ == "__main__":
    main()
