"""A persona as some file describes it, whatever the format."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _
from slugify import slugify

from dsh_web.core.errors import Problem
from dsh_web.core.text import clip, one_line
from lives.cards.contents import Contents
from lives.exporting import folders_seal
from lives.models import ID_PATTERN, Life, tidy_tags
from lives.records import tidy_persona

DETAILS = ("description", "category", "custom_category", "tag_text", "greeting", "model", "moody")
GREETING_CHARS = 10_000


class NotAPersona(Problem):
    """The file is sound, and is something else."""


def suggest_id(*names: str) -> str:
    return next(filter(None, (slugify(name[:200], max_length=56) for name in names)), "life")


def text(value: Any) -> str:
    """Real files have numbers, lists and nulls where text belongs."""
    if isinstance(value, list):
        return "\n".join(item for item in value if isinstance(item, str))
    return str(value).strip() if isinstance(value, str | int | float) and not isinstance(value, bool) else ""


def details_of(life: Life) -> str:
    """A digest of what a file says of a life besides who it is."""
    return hashlib.sha256(repr([str(getattr(life, name)) for name in DETAILS]).encode()).hexdigest()


@dataclass
class Draft:
    life: Life
    persona: str
    #: What of the file was not taken.
    note: str = ""
    origin: str = field(init=False)
    #: The rest of a character card.
    contents: Contents | None = None
    #: The identities that earlier releases read from the same file, by origin.
    earlier_readings: dict[str, str] = field(default_factory=dict)
    #: Its identity is only its name, and so does not tell it from a namesake.
    is_only_lore: bool = False

    def __post_init__(self) -> None:
        self.persona = tidy_persona(self.persona)
        parts = (self.life.id, self.life.name, self.life.agent, self.persona)
        self.origin = hashlib.sha256("\0".join(parts).encode()).hexdigest()

    @property
    def origins(self) -> set[str]:
        return {self.origin, *self.earlier_readings}

    @property
    def has_memories(self) -> bool:
        return bool(self.contents and self.contents.memories)

    def add_note(self, sentence: str) -> None:
        self.note = f"{self.note} {sentence}".strip()


def draft(fields: dict[str, Any], persona: str, stem: str, **more: str) -> Draft:
    """`stem` is the file's name, for when the persona has none."""
    name = clip(one_line(text(fields.get("name"))) or one_line(stem), 100)
    wish = text(fields.get("id"))
    category = one_line(text(fields.get("category")))
    built_in = category.lower() in Life.Category.values
    tags = ", ".join(tidy_tags(text(fields.get("tags") or fields.get("tag")).splitlines()))
    wish_is_valid = re.match(ID_PATTERN, wish) and len(wish) <= 64
    life = Life(
        id=wish if wish_is_valid else suggest_id(wish, name, stem),
        name=name,
        description=clip(one_line(text(fields.get("description"))), 2000),
        category=category.lower() if built_in else Life.Category.CUSTOM,
        custom_category=clip(text(fields.get("custom_category")) or ("" if built_in else category), 100),
        tag_text=clip(tags, 2000),
        greeting=clip(text(fields.get("greeting")), GREETING_CHARS),
        enabled=text(fields.get("enabled")).lower() not in ("false", "no", "off"),
        moody=text(fields.get("moody")).lower() == "true",
        # Not `model`: in Agent files that holds aliases such as `sonnet`, which no API knows.
        model=text(fields.get("api_model"))[:200],
        **more,
    )
    if wish and life.description == life.name:  # an export's stand-in for none
        life.description = ""
    folders = text(fields.get("folders"))
    if folders and text(fields.get("folders_seal")) != folders_seal(folders):
        note = _("It was not exported here, so its folders are not allowed until you add them: %(folders)s")
        return Draft(life, persona, note % {"folders": clip(", ".join(folders.splitlines()), 500)})
    life.folders = folders
    return Draft(life, persona)
