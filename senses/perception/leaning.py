"""Which way a message's words lean, by a table of learned weights. `scripts/learn_weights.py` makes the table."""

import math
import re
from itertools import pairwise

from senses.perception.clauses import Clause, Utterance
from senses.perception.languages import PLAIN, Language

#: Two classes make a term when they are at most this many classes apart.
REACH = 3
#: Of a wish or a condition, only its first words are read.
GUARDED_WORDS = 2
#: A message counts as having this many more terms than it has, so that no one word decides a short one.
PADDING = 20
#: What a word class counts for, where a word counts for 1.
CLASS_SHARE = 1.5


def leanings(utterance: Utterance) -> dict[str, float]:
    """The log-odds of each column of the table against `plain`, in the language that knows most of the terms."""
    known = [_known(utterance, language) for language in utterance.languages]
    odds: dict[str, float] = {}
    for weights, share in max(known, key=len, default=[]):
        for column, weight in weights.items():
            odds[column] = odds.get(column, 0) + weight * share
    return odds


def _known(utterance: Utterance, language: Language) -> list[tuple[dict[str, float], float]]:
    """One word is left to the cues, since a bare "no" is most often the answer to a question."""
    if sum(len(language.word.findall(clause.text)) for clause in utterance.clauses) <= 1:
        return []
    found = terms(utterance, language)
    return [(language.weights[term], share) for term, share in found.items() if term in language.weights]


def terms(utterance: Utterance, language: Language) -> dict[str, float]:
    """Each term of a message, with what it counts for. The longer the message, the less that is."""
    found: dict[str, float] = {}
    for clause in _without_topics(utterance.clauses, language):
        if clause.near and not clause.supposed:
            found |= _clause_terms(clause, language)
    scale = 3 / math.sqrt(len(found) + PADDING)
    return {
        "(always)": 1,
        "(length)": math.log1p(len(found)) / 3,
        "(pasted error)": 2 * utterance.has_pasted_error,
        **{term: share * scale for term, share in found.items()},
    }


def _without_topics(clauses: list[Clause], language: Language) -> list[Clause]:
    """Words that only look like a report are hidden. They can span two clauses, as in "no, that's fine"."""
    text = "\n".join(clause.text for clause in clauses)
    for cue in language.cues:
        if cue.kind == PLAIN:
            text = cue.pattern.sub(lambda topic: re.sub(".+", " § ", topic[0]), text)
    return [clause._replace(text=line) for clause, line in zip(clauses, text.split("\n"), strict=False)]


def _clause_terms(clause: Clause, language: Language) -> dict[str, float]:
    words = ["^", *_words(clause.text, language), "$"]
    classed = [language.classes.get(word, word) for word in words]
    outline = _outline([language.classes[word] for word in words if word in language.classes])
    shares = dict.fromkeys([*_pairs(classed), *outline], CLASS_SHARE)
    shares |= dict.fromkeys([*words[1:-1], *_pairs(words)], 1)
    if clause.asked:
        return shares | {"(asked)": 1} | {f"(asked) {term}": CLASS_SHARE for term in outline}
    if clause.opening:
        return shares | {f"(first) {term}": share for term, share in shares.items()}
    return shares


def _words(text: str, language: Language) -> list[str]:
    guard = language.guard.search(text)
    start = guard.start() if guard else len(text)
    words = language.word.findall(text, 0, start) + language.word.findall(text, start)[:GUARDED_WORDS]
    return ["0" if word.isdigit() else word for word in words]


def _pairs(words: list[str]) -> list[str]:
    return [f"{first} {second}" for first, second in pairwise(words)]


def _outline(classes: list[str]) -> list[str]:
    """The classes in a clause, the first and last of them, and those that follow each other."""
    if not classes:
        return []
    ordered = [
        f"{first} … {second}" for number, first in enumerate(classes, 1) for second in classes[number : number + REACH]
    ]
    return [*classes, *ordered, f"^ … {classes[0]}", f"{classes[-1]} … $"]
