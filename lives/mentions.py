"""Which lives a message mentions."""

import re
from collections.abc import Mapping

from django.utils.translation import gettext as _

from lives.models import Life

#: A letter or digit of a script that puts spaces between its words.
SPACED = r"[^\W\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff]"
NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*+`|(?<![a-z])(?:https?://|www\.)[!-~]+", re.DOTALL | re.IGNORECASE)
AT = re.compile(rf"(?<!{SPACED})(?<![/\\@])(?<!{SPACED}[.+-])[@＠]")
#: After a name, these make it part of something longer: a word, a package, a domain.
CONTINUES = re.compile(rf"{SPACED}|[-./]{SPACED}")


def find_mentions(text: str, names: Mapping[str, str]) -> list[str]:
    """The ids, in order and each once. `names` maps ids to names; either may be written."""
    handles = {name.lower(): life_id for life_id, name in reversed(list(names.items()))} | {key: key for key in names}
    lengths = sorted({len(handle) for handle in handles}, reverse=True)
    prose, found = NOT_PROSE.sub(" ", text), []
    for at in AT.finditer(prose):
        for length in lengths:
            written = prose[at.end() : at.end() + length]
            if written.lower() in handles and not (
                re.match(SPACED, written[-1]) and CONTINUES.match(prose, at.end() + length)
            ):
                found.append(handles[written.lower()])
                break
    return list(dict.fromkeys(found))


def mentioned_lives(text: str, *, enabled: bool = True) -> list[str]:
    if "@" not in text and "＠" not in text:
        return []
    return find_mentions(text, dict(Life.objects.filter(enabled=enabled).values_list("id", "name")))


def mention_hint(text: str) -> list[str]:
    """The line of the context note. It is a hint: the model decides whether to consult."""
    ids = mentioned_lives(text)
    return [_("consult_digital_life may help; mentioned: %(ids)s") % {"ids": ", ".join(ids)}] if ids else []
