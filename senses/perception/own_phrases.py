"""Whether a message has one of the user's own phrases of praise or rebuke.

A phrase counts only as a whole clause, so "fix this terrible error" and "写一封感谢信" are not cues. A phrase may
start or end with `*`, for any words. One that starts with `^` counts only before the message has said anything else:
"thanks" after a request is manners, not praise.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

#: Settings that were saved with release 0.1.0 may still list these. The built-in cues hear them better.
PRAISE = """\
^thanks|^thank you|^thx|^many thanks|^thanks for *|^thank you for *|^great|^nice|^good|^👍|^🎉|perfect|excellent
awesome|brilliant|amazing|well done|nicely done|good job|great job|nice job|good work|great work|nice work
excellent work|awesome work|nice one|good catch|nice catch|love it|i love it|looks great|that fixed it|that worked
that works|that did it|it works now|works perfectly|you nailed it|you rock|you're the best|exactly what i wanted
exactly what i needed
^谢谢|^多谢|^感谢|^谢了|^辛苦了|^不错|^很好|^好极了|太棒了|真棒|很棒|你真棒|太好了|完美|厉害|太厉害了|真厉害|漂亮|干得漂亮
干得好|干得不错|做得好|做得很好|做得不错|非常好|太强了|太感谢了"""

REBUKE = """\
^wrong|wrong again|that's wrong|that is wrong|this is wrong|you're wrong|you are wrong|you got it wrong|still wrong
that's not right|that's incorrect|not what i asked*|that's not what i *|this is not what i *|i told you *
i already told you*|i didn't ask *|you broke *|you ignored *|you didn't listen*|you're not listening*|you messed *
you're useless|stop doing that|bad job|^👎|^不对|^错了|又错了|还是不对|还是错的|你错了|你搞错了|你又搞错了|你弄错了
你理解错了|完全不对|你根本没*|你怎么又*|你又把*
我不是说了*|我都说了*|说了多少*|谁让你*|不是我要的|这不是我要的|别瞎改|别乱改|胡说八道|太差了"""

#: Only the opening is read: what follows is usually a task, or something pasted.
OPENING = 300
QUOTED = re.compile(r"""```.*|`[^`]*`|"[^"]*"|“[^”]*”|「[^」]*」|(?<!\w)'[^']*'(?!\w)|^>[^\n]*""", re.DOTALL | re.M)
CLAUSE = re.compile(r"([👍👎🎉]|[^,.!?;:。、…~—\n👍👎🎉]+)([,.!?;:。、…~—\n]*)")
#: Chinese is often typed with spaces for commas.
SPACED = re.compile(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])| - ")
FILLER = r"(?:oh|ok|okay|wow|yes|yep|ah|ugh|hey|cool|好的|好|嗯|哇|唉|哈哈+)"
BEFORE = rf"(?:(?:{FILLER}|really|very|just|thats|that is|this is|真的|真是|非常|十分) ?){{0,3}}"
AFTER = r"(?: ?(?:again|so much|very much|a lot|mate|thanks|你|您|了|啦|啊|呀|哈|哦)){0,3}"
REFUSALS = {"no", "nope", "no need", "不", "不用", "不用了", "不了"}


def default_praise() -> str:
    return PRAISE.replace("|", "\n")


def default_rebuke() -> str:
    return REBUKE.replace("|", "\n")


@lru_cache(maxsize=8)
def own_phrases(phrases: str) -> str:
    shipped = {*default_praise().splitlines(), *default_rebuke().splitlines()}
    return "\n".join(line for line in phrases.splitlines() if line.strip() not in shipped).strip()


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace(":)", "!")


def _bare(clause: str) -> str:
    """Without apostrophes, brackets and other emoji."""
    if clause in "👍👎🎉":
        return clause
    words = re.sub(r"[^\w'*]+", " ", clause).replace("'", "")
    return " ".join(words.split())


class _Matchers(NamedTuple):
    #: For a clause before the message has said anything else.
    opening: re.Pattern[str]
    later: re.Pattern[str]


@lru_cache(maxsize=8)
def _matchers(phrases: str) -> _Matchers:
    opening = []
    later = []
    for line in map(str.strip, _fold(phrases).splitlines()):
        phrase = _bare(line.removeprefix("^"))
        words = phrase.strip("*")
        if not words:
            continue
        before = ".*" if phrase.startswith("*") else ""
        after = ".*" if phrase.endswith("*") else ""
        pattern = before + re.escape(words) + after
        opening.append(pattern)
        if not line.startswith("^"):
            later.append(pattern)
    return _Matchers(_any_of(opening), _any_of(later))


def _any_of(patterns: list[str]) -> re.Pattern[str]:
    alternatives = "|".join(patterns) or "(?!)"  # with no phrases, nothing matches
    return re.compile(f"{BEFORE}(?:{alternatives}){AFTER}")


def _is_one_of(phrases: str, clause: str, *, at_opening: bool) -> bool:
    matchers = _matchers(phrases)
    matcher = matchers.opening if at_opening else matchers.later
    return bool(matcher.fullmatch(clause))


def _opening(text: str) -> str:
    """The start of the first paragraph, without what it quotes."""
    start = _fold(text.lstrip()[:OPENING])
    unquoted = QUOTED.sub(" it ", start)
    punctuated = SPACED.sub(",", unquoted)
    return punctuated.partition("\n\n")[0]


def find_cue(text: str, praise: str, rebuke: str) -> str:
    """`praise`, `rebuke` or nothing."""
    found: set[str] = set()
    at_opening = True
    refused = False
    for words, ending in CLAUSE.findall(_opening(text)):
        clause = _bare(words).strip("* ")
        if not clause or re.fullmatch(FILLER, clause):
            continue
        if clause in REFUSALS:
            refused = True
            continue
        cues = set()
        if _is_one_of(praise, clause, at_opening=at_opening and not refused):  # "no, thanks" is not praise
            cues.add("praise")
        if _is_one_of(rebuke, clause, at_opening=at_opening):
            cues.add("rebuke")
        # A question is not a verdict, and a colon introduces something: "Wrong: x = 1".
        is_statement = "?" not in ending and not ending.startswith(":")
        if cues and is_statement:
            found |= cues
        else:
            at_opening = False
    return found.pop() if len(found) == 1 else ""
