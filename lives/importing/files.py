"""Finding persona files, and telling their formats apart."""

import os
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.documents import Unreadable, decode, load_yaml
from dsh_web.core.errors import TooLarge
from dsh_web.core.text import storable
from lives import agent_markdown, identity
from lives.importing import cards
from lives.importing.archives import Archive
from lives.importing.drafts import Draft, NotAPersona, draft

SKIPPED_FOLDERS = {".git", ".github", "node_modules", ".venv", "__MACOSX"}
DOCUMENT = re.compile(r"(?i:readme|licen[cs]e|contributing|changelog|code_of_conduct)([._-].*)?|SECURITY")
SETTINGS = (".yaml", ".yml", ".imported")
JPEG = (".jpg", ".jpeg")
LARGEST_SETTINGS = 2**20


def walk(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(set(folders) - SKIPPED_FOLDERS)
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def check_file(name: PurePath, size: int) -> None:
    """Before it is read."""
    suffix = name.suffix.lower()
    if suffix not in (*identity.MARKDOWN, *SETTINGS, ".json", ".png", *JPEG, ".charx", ".zip"):
        raise NotAPersona(_("Only Markdown, JSON, PNG, CHARX, YAML and ZIP files are read."))
    if suffix in identity.MARKDOWN and size > identity.LARGEST_FILE:
        raise identity.IdentityTooLarge
    if suffix in JPEG and size > limits.UPLOAD_BYTES:  # far more often a photograph than a card
        raise NotAPersona(_("It is larger than the limit of %(limit)d MB.") % {"limit": limits.UPLOAD_BYTES // 2**20})
    limit = LARGEST_SETTINGS if suffix in SETTINGS else limits.UPLOAD_BYTES
    if size > limit:
        raise TooLarge(_("It is larger than the limit of %(limit)d MB.") % {"limit": limit // 2**20})


def members_of(data: bytes) -> Iterator[tuple[PurePath, Callable[[], bytes]]]:
    """Of a zip file: each file's name, and how to read it."""
    archive = Archive(data)

    def read(member: str) -> bytes:
        if member.lower().endswith(".zip"):
            raise NotAPersona(_("An archive inside an archive is not read."))
        check_file(PurePath(member), archive.size_of(member))
        return archive.read(member)

    for member in archive.names:
        path = PurePath(member.lstrip("/"))
        if not path.name.startswith(".") and SKIPPED_FOLDERS.isdisjoint(path.parts):
            yield path, partial(read, member)


def read_persona(name: PurePath, data: bytes) -> Draft:
    suffix = name.suffix.lower()
    stem = storable(name.stem)
    if suffix == ".zip":
        raise NotAPersona(_("An archive may hold many lives. Use Import for it."))
    if suffix == ".json":
        found = cards.from_json(data, stem)
    elif suffix == ".png":
        found = cards.from_png(data, stem)
    elif suffix == ".charx":
        found = cards.from_charx(data, stem)
    elif suffix in JPEG:
        found = cards.from_jpeg(data, stem)
    else:
        file = agent_markdown.split(decode(data))
        fields = file.fields()
        if DOCUMENT.fullmatch(stem) and not fields.get("name"):
            raise NotAPersona(_("It is documentation."))
        found = draft(fields, file.body, stem)
    identity.check_body(found.persona, storable(name.name))
    return found


def read_records(data: bytes) -> list[Any]:
    document = load_yaml(decode(data))
    section = document.get("digital-life") if isinstance(document, dict) else None
    if not isinstance(section, dict) or not section.get("records"):
        raise NotAPersona(_("It has no digital-life records."))
    if not isinstance(section["records"], list):
        raise Unreadable(_("`records` must be a list."))
    return section["records"]
