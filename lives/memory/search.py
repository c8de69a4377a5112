"""Ranking memories. The database's full-text index finds each term, and BM25 is worked out here, so that both
databases rank alike and a word's rarity is that within one life."""

import math
from collections import defaultdict
from typing import NamedTuple

from django.db import connection
from django.db.models import QuerySet

from lives.memory.models import Memory
from lives.memory.terms import terms_of

MOST_TERMS = 64
#: Of a commoner term only the newest matches are read, which bounds the work however much a life remembers.
MATCHES_A_TERM = 1000
MOST_RESULTS = 1000
#: BM25's k1 and b.
SATURATION = 1.2
LENGTH_WEIGHT = 0.4
#: The share of a memory's score that goes to the one this far after it. An answer seldom repeats its question's words.
SHARES = {-2: 0.2, -1: 0.3, 0: 1.0, 1: 0.5, 2: 0.2}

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


def search(life_id: str, memories: QuerySet[Memory], text: str, most: int = MOST_RESULTS) -> list[Memory]:
    """The best of these memories of the life, best first."""
    credited: dict[int, float] = defaultdict(float)
    for match, score in _scores(life_id, memories, text).items():
        for distance, share in SHARES.items():
            credited[match.place + distance] += share * score
    places = sorted(credited, key=credited.__getitem__, reverse=True)
    found: list[Memory] = []
    batch = min(2 * most, 500)  # some places are empty, such as the one before a thread's first
    for start in range(0, len(places), batch):
        found += memories.filter(place__in=places[start : start + batch]).defer("terms")
        if len(found) >= most:
            break
    found.sort(key=lambda memory: (credited[memory.place], memory.at, memory.pk), reverse=True)
    return found[:most]


def listing(life_id: str, memories: QuerySet[Memory], query: str) -> QuerySet[Memory] | list[Memory]:
    if query.strip():
        return search(life_id, memories, query)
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
