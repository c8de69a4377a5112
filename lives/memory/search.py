"""Ranking memories. The database's full-text index finds each term, and BM25 is worked out here, so that both
databases rank alike and a word's rarity is that within one life."""

import math
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from django.db import connection
from django.db.models import QuerySet

from lives.memory.meaning import nearest
from lives.memory.models import Memory
from lives.memory.terms import terms_of
from lives.models import Life

MOST_TERMS = 64
#: Of a commoner term only the newest matches are read, which bounds the work however much a life remembers.
MATCHES_A_TERM = 1000
MOST_RESULTS = 1000
#: BM25's k1 and b.
SATURATION = 1.2
LENGTH_WEIGHT = 0.4
#: The share of a memory's score that goes to the one this far after it. An answer seldom repeats its question's words.
SHARES = {-2: 0.2, -1: 0.3, 0: 1.0, 1: 0.5, 2: 0.2}
#: What the nearest in meaning adds, where the best match of words has 1.
MEANING = 0.5
#: A question that names someone is most often answered by what they said themselves.
NAMED_SPEAKER = 1.6

SQLITE_MATCHES = """
    SELECT found.id, found.place, found.term_count
    FROM memory_index CROSS JOIN ({memories}) AS found ON found.id = memory_index.rowid
    WHERE memory_index MATCH %s ORDER BY memory_index.rowid DESC LIMIT %s
"""
# The "+ 0" keeps the planner from walking the primary key and parsing every row.
POSTGRES_MATCHES = """
    SELECT found.id, found.place, found.term_count FROM ({memories}) AS found
    WHERE to_tsvector('english', found.terms) @@ plainto_tsquery('english', %s) ORDER BY found.id + 0 DESC LIMIT %s
"""


class Match(NamedTuple):
    id: int
    place: int
    term_count: int


def search(life: Life, memories: QuerySet[Memory], text: str, most: int = MOST_RESULTS) -> list[Memory]:
    """The best of these memories of the life, best first."""
    credited = _credited(_scores(life.id, memories, text), nearest(memories, text))
    places = sorted(credited, key=credited.__getitem__, reverse=True)
    terms = set(terms_of(text))

    @cache
    def is_asked_about(speaker: str) -> bool:
        """The life's own name is only a way to address it."""
        name = terms_of(speaker)
        return bool(name) and terms.issuperset(name) and speaker != life.name

    def score(memory: Memory) -> float:
        return credited[memory.place] * (NAMED_SPEAKER if is_asked_about(memory.speaker) else 1)

    found: list[Memory] = []
    batch = min(5 * most, 500)  # some places are empty, such as the one before a thread's first
    for start in range(0, len(places), batch):
        if len(found) >= most and score(found[most - 1]) >= NAMED_SPEAKER * credited[places[start]]:
            break
        found += memories.filter(place__in=places[start : start + batch]).defer("terms")
        found.sort(key=lambda memory: (score(memory), memory.at, memory.pk), reverse=True)
    return found[:most]


def _credited(by_words: dict[Match, float], by_meaning: dict[int, float]) -> dict[int, float]:
    """The score of each place in a thread, with what its neighbours lend it."""
    best = max(by_words.values(), default=1)
    own = [(match.place, score / best) for match, score in by_words.items()]
    own += [(place, MEANING * score) for place, score in by_meaning.items()]
    credited: dict[int, float] = defaultdict(float)
    for place, score in own:
        for distance, share in SHARES.items():
            credited[place + distance] += share * score
    return credited


def listing(life: Life, memories: QuerySet[Memory], query: str) -> QuerySet[Memory] | list[Memory]:
    if query.strip():
        return search(life, memories, query)
    return memories.order_by("-pinned", "-at", "-id")


def _scores(life_id: str, memories: QuerySet[Memory], text: str) -> dict[Match, float]:
    index = Index(memories)
    matches = {term: index.with_all([term]) for term in _query_terms(text)}
    common = [term for term, found in matches.items() if len(found) == MATCHES_A_TERM]
    total = Memory.objects.filter(life=life_id).count()
    rarities = {term: _rarity(found, total) for term, found in matches.items()}
    if len(common) > 1:  # an old memory can still be found by several common words together
        together = index.with_all(common)
        for term in common:
            matches[term] = list({*matches[term], *together})
    weights: dict[Match, float] = defaultdict(float)
    for term, found in matches.items():
        for match in found:
            weights[match] += rarities[term]
    if not weights:
        return {}
    usual_length = sum(match.term_count for match in weights) / len(weights)
    return {match: weight * _brevity(match.term_count / usual_length) for match, weight in weights.items()}


def _query_terms(text: str) -> list[str]:
    """A long message usually has its question at one end."""
    terms = list(dict.fromkeys(terms_of(text)))
    if len(terms) <= MOST_TERMS:
        return terms
    return terms[: MOST_TERMS // 2] + terms[-MOST_TERMS // 2 :]


def _rarity(found: list[Match], total: int) -> float:
    count: float = len(found)
    if count == MATCHES_A_TERM:  # estimated from how closely the newest matches lie
        span = found[0].id - found[-1].id + 1
        count = max(count, total * count / span)
    return math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))


def _brevity(relative_length: float) -> float:
    return (SATURATION + 1) / (1 + SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * relative_length))


class Index:
    """The full-text index, narrowed to some memories."""

    def __init__(self, memories: QuerySet[Memory]) -> None:
        inner, self.parameters = memories.values("id", "place", "term_count", "terms").query.sql_with_params()
        template = SQLITE_MATCHES if connection.vendor == "sqlite" else POSTGRES_MATCHES
        self.statement = template.format(memories=inner)

    def with_all(self, terms: list[str]) -> list[Match]:
        """Newest first. A term has only letters and digits, so it cannot leave its quotes."""
        query = " ".join(f'"{term}"' for term in terms)
        with connection.cursor() as cursor:
            cursor.execute(self.statement, [*self.parameters, query, MATCHES_A_TERM])
            return list(map(Match._make, cursor.fetchall()))
