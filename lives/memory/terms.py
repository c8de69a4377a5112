"""The words that a text is found by. The database's index stems the English ones."""

import re
from collections.abc import Iterator

from dsh_web.core.searching import folded

UNSPACED = "\u3041-\u3096\u30a1-\u30fa\u3400-\u9fff"
WORD = re.compile(rf"(?P<unspaced>[{UNSPACED}]+)|[^\W_{UNSPACED}]+")
LONGEST_WORD = 64
ENGLISH_STOP_WORDS = """
    a about above after again against all also am an and any are aren as at be because been before being below between
    both but by can could couldn d did didn do does doesn doing don down during each few for from further had hadn has
    hasn have haven having he her here hers herself him himself his how i if in into is isn it its itself just ll m me
    more most my myself no nor not now of off on once only or other our ours ourselves out over own re s same she should
    so some such t than that the their theirs them themselves then there these they this those through to too under
    until up ve very was wasn we were weren what when where which while who whom why will with would wouldn you your
    yours yourself yourselves
"""
CHINESE_STOP_CHARACTERS = "的了着是在我你您他她它们这那哪吗呢吧啊呀和与也都就还又很有不没什么怎个一"
STOP_WORDS = frozenset([*ENGLISH_STOP_WORDS.split(), *CHINESE_STOP_CHARACTERS])


def terms_of(text: str) -> list[str]:
    """In order, with repeats."""
    terms: list[str] = []
    for word in WORD.finditer(folded(text)):
        if word["unspaced"]:
            terms.extend(_characters_and_pairs(word[0]))
        elif word[0] not in STOP_WORDS:
            terms.append(word[0][:LONGEST_WORD])
    return terms


def _characters_and_pairs(run: str) -> Iterator[str]:
    """Chinese has no spaces. Most of its words are pairs, but 猫 must be found too."""
    for start, character in enumerate(run):
        if character not in STOP_WORDS:
            yield character
        pair = run[start : start + 2]
        if len(pair) == 2 and not STOP_WORDS.issuperset(pair):
            yield pair
