"""Which lives a message mentions."""

import re
from collections.abc import Mapping

from django.utils.translation import gettext as _

from lives.models import Life

#: A letter or digit of a script that puts spaces between its words.
SPACED = r"[^\W\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff]"
NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*+`|(?<![a-z])(?:https?://|www\.)[!-~]+", re.DOTALL | re.IGNORECASE)
AT = re.compile(r"(?<![/\\@])[@＠]")
#: What could be the first half of an e-mail address, and what could be the second.
MAILBOX = re.compile(rf"{SPACED}(?>(?:{SPACED}|[.+-])*)\Z")
DOMAIN = re.compile(r"\.[A-Za-z]")
CHINESE = re.compile(r"[\u2e80-\u9fff]")
#: After a name, these make it part of something longer: a word, a package, a domain.
CONTINUES = re.compile(rf"{SPACED}|[-./]{SPACED}")


def find_mentions(text: str, names: Mapping[str, str]) -> list[str]:
    """The ids, in order and each once. `names` maps ids to names; either may be written."""
    handles = {name.lower(): life_id for life_id, name in reversed(list(names.items()))} | {key: key for key in names}
    lengths = sorted({len(handle) for handle in handles}, reverse=True)
    prose = NOT_PROSE.sub(" ", text)
    found = []
    for at in AT.finditer(prose):
        for length in lengths:
            written = prose[at.end() : at.end() + length]
            if written.lower() in handles and not (
                re.match(SPACED, written[-1]) and CONTINUES.match(prose, at.end() + length)
            ):
                if not _is_an_address(prose, at.start(), at.end() + length):
                    found.append(handles[written.lower()])
                break
    return list(dict.fromkeys(found))


def _is_an_address(text: str, at: int, end: int) -> bool:
    """Chinese has no spaces, so there a mention may follow a Latin word directly. Elsewhere that is `user@host`."""
    mailbox = MAILBOX.search(text, max(0, at - 64), at)
    if mailbox is None:
        return False
    around = text[max(0, mailbox.start() - 1) : end + 1]
    return bool(DOMAIN.match(text, end)) or not (CHINESE.search(around) or text[at] == "＠")


def mentioned_lives(text: str, *, enabled: bool = True) -> list[str]:
    if "@" not in text and "＠" not in text:
        return []
    return find_mentions(text, dict(Life.objects.filter(enabled=enabled).values_list("id", "name")))


def mention_hint(text: str) -> list[str]:
    """The line of the context note. It is a hint: the model decides whether to consult."""
    ids = mentioned_lives(text)
    return [_("consult_digital_life may help; mentioned: %(ids)s") % {"ids": ", ".join(ids)}] if ids else []
