"""Finding words in rows."""

import re
import unicodedata

from django.db.models import Q

LONGEST_QUERY = 200


def folded(text: str) -> str:
    """The same whatever its case, the width of its letters, or the way that its accents are encoded."""
    return unicodedata.normalize("NFKC", text).casefold()


def words_of(query: str) -> list[str]:
    return query[:LONGEST_QUERY].split()


def has_word(word: str, *fields: str) -> Q:
    """In any of these fields, whatever its case. SQLite's quick LIKE knows the cases of ASCII letters only."""
    if any(not letter.isascii() and letter.lower() != letter.upper() for letter in word):
        return Q.create([(f"{field}__iregex", re.escape(word)) for field in fields], Q.OR)
    return Q.create([(f"{field}__icontains", word) for field in fields], Q.OR)
