"""Ranking memories. The database's full-text index finds each term, and BM25 is worked out here, so that both
databases rank alike and a word's rarity is that within one life."""

import math
from collections import defaultdict
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from django.db import connection
from django.db.models import QuerySet

from lives.memory.meaning import nearest
from lives.memory.models import Memory
from lives.memory.terms import terms_of
from lives.models import Life

MOST_TERMS = 64
#: Of a commoner term only the newest matches are read, which bounds the work however much a life remembers.
#: A search that asks for more results than this reads that many.
MATCHES_A_TERM = 500
MOST_RESULTS = 1000
#: BM25's k1 and b.
SATURATION = 1.2
LENGTH_WEIGHT = 0.4
#: The share of a memory's score that goes to the one this far after it. An answer seldom repeats its question's words.
SHARES = {-2: 0.2, -1: 0.3, 0: 1.0, 1: 0.5, 2: 0.2}
#: What the nearest in meaning adds, where the best match of words has 1.
MEANING = 0.5
#: A question that names someone is most often answered by what they said themselves. It lifts those that were
#: among the foremost anyway.
NAMED_SPEAKER = 1.6
FOREMOST = 60
#: Counting further would take longer than the search, and change little of a word's rarity.
MOST_COUNTED = 10_000
#: A match that ranks below this has too little to lend its neighbours.
MOST_LENDING = 200

SQLITE_MATCHES = """
    SELECT found.id, found.place, found.term_count
    FROM memory_index CROSS JOIN ({memories}) AS found ON found.id = memory_index.rowid
    WHERE memory_index MATCH %s ORDER BY memory_index.rowid DESC LIMIT %s
"""
# Before the table has statistics, the planner would walk a life's rows and parse each. So the index of words is asked
# alone, where the "+ 0" rules out the primary key, and the OFFSET keeps each match a look-up of its own.
POSTGRES_MATCHES = """
    WITH allowed AS NOT MATERIALIZED ({memories})
    SELECT found.id, found.place, found.term_count
    FROM (
        SELECT id + 0 AS id FROM memory_memory
        WHERE to_tsvector('english', terms) @@ plainto_tsquery('english', %s) ORDER BY 1 DESC
    ) AS matching
    CROSS JOIN LATERAL (SELECT * FROM allowed WHERE allowed.id = matching.id OFFSET 0) AS found
    ORDER BY matching.id DESC LIMIT %s
"""


class Match(NamedTuple):
    id: int
    place: int
    term_count: int


def search(life: Life, memories: QuerySet[Memory], text: str, most: int = MOST_RESULTS) -> list[Memory]:
    """The best of these memories of the life, best first."""
    index = Index(memories, reach=max(MATCHES_A_TERM, most))
    credited = _credited(_scores(life.id, index, text), nearest(memories, text))
    places = sorted(credited, key=credited.__getitem__, reverse=True)
    terms = set(terms_of(text))

    @cache
    def is_asked_about(speaker: str) -> bool:
        """The life's own name is only a way to address it."""
        name = terms_of(speaker)
        return bool(name) and terms.issuperset(name) and speaker != life.name

    foremost = set(places[:FOREMOST])

    def score(memory: Memory) -> float:
        is_lifted = memory.place in foremost and is_asked_about(memory.speaker)
        return credited[memory.place] * (NAMED_SPEAKER if is_lifted else 1)

    found: list[Memory] = []
    batch = min(max(2 * most, FOREMOST), 500)  # some places are empty, such as the one before a thread's first
    for start in range(0, len(places), batch):
        found += memories.filter(place__in=places[start : start + batch]).defer("terms")
        if len(found) >= most:
            break
    found.sort(key=lambda memory: (score(memory), memory.at, memory.pk), reverse=True)
    return found[:most]


def _credited(by_words: dict[Match, float], by_meaning: dict[int, float]) -> dict[int, float]:
    """The score of each place in a thread, with what its neighbours lend it."""
    best = max(by_words.values(), default=1)
    matches = sorted(by_words.items(), key=itemgetter(1), reverse=True)[:MOST_RESULTS]
    by_place = [(match.place, score / best) for match, score in matches]
    near = [(place, MEANING * score) for place, score in by_meaning.items()]
    credited: dict[int, float] = defaultdict(float, by_place[MOST_LENDING:])
    for place, score in [*by_place[:MOST_LENDING], *near]:
        for distance, share in SHARES.items():
            credited[place + distance] += share * score
    return credited


def listing(life: Life, memories: QuerySet[Memory], query: str) -> QuerySet[Memory] | list[Memory]:
    if query.strip():
        return search(life, memories, query)
    return memories.order_by("-pinned", "-at", "-id")


def _scores(life_id: str, index: "Index", text: str) -> dict[Match, float]:
    matches = {term: index.with_all([term]) for term in _query_terms(text)}
    common = [term for term, found in matches.items() if len(found) == index.reach]
    total = Memory.objects.filter(life=life_id).values("pk")[:MOST_COUNTED].count()
    rarities = {term: _rarity(found, total, is_common=term in common) for term, found in matches.items()}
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
    lengths = [match.term_count for match in weights]
    usual_length = sum(lengths) / len(lengths)
    brevity = {length: _brevity(length / usual_length) for length in set(lengths)}
    return {match: weight * brevity[match.term_count] for match, weight in weights.items()}


def _query_terms(text: str) -> list[str]:
    """A long message usually has its question at one end."""
    terms = list(dict.fromkeys(terms_of(text)))
    if len(terms) <= MOST_TERMS:
        return terms
    return terms[: MOST_TERMS // 2] + terms[-MOST_TERMS // 2 :]


def _rarity(found: list[Match], total: int, *, is_common: bool) -> float:
    count: float = len(found)
    if is_common:  # estimated from how closely the newest matches lie
        span = found[0].id - found[-1].id + 1
        count = max(count, total * count / span)
    return math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))


def _brevity(relative_length: float) -> float:
    return (SATURATION + 1) / (1 + SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * relative_length))


class Index:
    """The full-text index, narrowed to some memories."""

    def __init__(self, memories: QuerySet[Memory], reach: int) -> None:
        self.reach = reach
        inner, self.parameters = memories.values("id", "place", "term_count").query.sql_with_params()
        template = SQLITE_MATCHES if connection.vendor == "sqlite" else POSTGRES_MATCHES
        self.statement = template.format(memories=inner)

    def with_all(self, terms: list[str]) -> list[Match]:
        """Newest first. A term has only letters and digits, so it cannot leave its quotes."""
        query = " ".join(f'"{term}"' for term in terms)
        with connection.cursor() as cursor:
            cursor.execute(self.statement, [*self.parameters, query, self.reach])
            return list(map(Match._make, cursor.fetchall()))
