"""Finding lives by id, by category, or by how well they fit some words."""

import difflib
import re
from collections.abc import Iterable

from django.db.models import Case, Q, QuerySet, When
from django.utils.translation import gettext as _

from dsh_web.core.errors import Disabled, NotFound
from dsh_web.core.searching import folded, words_of
from dsh_web.core.text import clip
from lives.models import CHINESE_CATEGORIES, Life

SEARCHED = ("id", "name", "tag_text", "description", "custom_category")
#: A model that is spoken to in Chinese may name a category so.
CATEGORY_NAMES = {name: category for category, name in CHINESE_CATEGORIES.items()}
WORD = re.compile(r"[\u3400-\u9fff]+|[^\W_\u3400-\u9fff]+")
COMMON = re.compile("an?|and|are|can|do|does|for|how|i|in|is|it|my|of|on|or|should|that|the|this|to|we|what|with|you")


def get_life(life_id: str) -> Life:
    if life := Life.objects.filter(pk=life_id[:100]).first():
        return life
    names = dict(Life.objects.filter(enabled=True).values_list("name", "id"))
    known = names | {each: each for each in Life.objects.filter(enabled=True).values_list("id", flat=True)}
    wanted = life_id[:100].casefold().lstrip("@")
    near = [name for name in known if wanted in name.casefold()][:3] + difflib.get_close_matches(wanted, known, 3, 0.5)
    message = _("There is no digital life with the ID “%(id)s”.") % {"id": clip(life_id, 64)}
    if near:
        hint = _("Did you mean: %(ids)s?") % {"ids": ", ".join(dict.fromkeys(known[name] for name in near))}
    else:
        hint = _("list_digital_lives shows those that exist.")
    raise NotFound(f"{message} {hint}")


def get_enabled_life(life_id: str) -> Life:
    life = get_life(life_id)
    if not life.enabled:
        raise Disabled(_("The digital life “%(id)s” is disabled.") % {"id": life.id})
    return life


def in_category(lives: QuerySet[Life], category: str) -> QuerySet[Life]:
    name = category.strip()
    built_in = CATEGORY_NAMES.get(name, name.lower())
    return lives.filter(Q(category=built_in) | Q(category=Life.Category.CUSTOM, custom_category__iexact=name))


def containing(lives: QuerySet[Life], query: str) -> QuerySet[Life]:
    """Those that have every word somewhere."""
    for word in words_of(query):
        lives = lives.filter(search_text__contains=folded(word).lstrip("@"))
    return lives


def categories() -> list[tuple[str, str]]:
    """Those in use, each with its label."""
    rows = Life.objects.order_by("category", "custom_category").values("category", "custom_category").distinct()
    return list({life.group: str(life.group_label) for life in (Life(**row) for row in rows)}.items())


def terms(text: str) -> set[str]:
    """Word stems, and for Chinese, which has no spaces, each pair of characters."""
    found = set()
    for word in WORD.findall(folded(text)):
        if "\u3400" <= word[0] <= "\u9fff":
            found |= {word[start : start + 2] for start in range(max(1, len(word) - 1))}
        elif not COMMON.fullmatch(word):
            found.add(word.removesuffix("s")[:6])
    return found


def by_fit(lives: Iterable[Life], text: str) -> list[tuple[Life, int]]:
    """With their scores, best first. A tag says more than a word in the description."""
    wanted = terms(text)
    whole = folded(text).strip()

    def score(life: Life) -> int:
        named = f"{life.id} {life.name} {life.group}"
        tags = sum(bool(terms(tag) & wanted) or (not tag.isascii() and folded(tag) in whole) for tag in life.tags)
        typed = whole.lstrip("@") in life.search_text
        return 3 * tags + 2 * len(terms(named) & wanted) + len(terms(life.description) & wanted) + 2 * typed

    return sorted(((life, score(life)) for life in lives), key=lambda pair: -pair[1])


def suggestions(typed: str) -> QuerySet[Life]:
    """For a picker: those whose id or name starts so come first."""
    starts = Q(id__istartswith=typed[:200]) | Q(name__istartswith=typed[:200])
    found = containing(Life.objects.filter(enabled=True), typed)
    return found.order_by(Case(When(starts, then=0), default=1), "id")[:12]
