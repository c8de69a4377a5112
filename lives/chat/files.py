"""The read-only file tools of a standalone conversation."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from pydantic import Field

from dsh_web.core.documents import decode
from dsh_web.core.errors import Forbidden, Problem, TooLarge
from dsh_web.core.redaction import redact
from dsh_web.core.text import clip, storable, with_plain_newlines
from dsh_web.core.tools import Arguments, Caller, Tool
from lives.chat.models import Conversation
from senses.workspace.ignoring import is_ignored
from senses.workspace.scan import walk

logger = logging.getLogger(__name__)

LARGEST_FILE = 2 * 2**20
LISTED = 200
FOUND = 50
PAGE_CHARS = 12_000
MOST_SEARCHED = 5000
KEY_FILE = re.compile(
    r"(?:id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|.*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|asc|ovpn|env|tfvars|tfstate)"
    r"|(?:credentials|secrets?|client_secret[\w.-]*|service[-_]?account[\w.-]*)(?:\.(?:json|ya?ml|toml|ini|txt|csv))?"
    r"|(?:credentials|secrets?)[._-][\w.-]*\.(?:json|ya?ml|toml|ini)|[\w-]*[_-](?:key|rsa|ed25519)"
    r"|env\.(?:local|dev|development|staging|prod|production)|token\.(?:json|txt)|[_.]?netrc|kubeconfig"
    r")(?:\.(?:bak|backup|old|orig|save|\d+))*~?",
    re.IGNORECASE,
)


class Listing(Arguments):
    path: str | None = Field(None, max_length=4096, description="A folder; all that you may read if it is left out")


class Search(Listing):
    query: str = Field(min_length=1, max_length=200, description="Plain text; case is ignored")


class Reading(Arguments):
    path: str = Field(max_length=4096)
    offset: int = Field(0, ge=0, description="In characters")


def as_text(name: str, size: int, data: bytes) -> str:
    if size > LARGEST_FILE:
        raise TooLarge(
            f"{name}: " + _("It is larger than the limit of %(limit)d MB.") % {"limit": LARGEST_FILE // 2**20}
        )
    try:
        return with_plain_newlines(decode(data))
    except Problem as problem:
        raise Problem(f"{name}: {problem}") from None


class ReadableFiles:
    """What the user attached, and the folders that they allowed for this life."""

    def __init__(self, conversation: Conversation) -> None:
        self.attachments = conversation.attachments
        folders = conversation.life.folders.splitlines() if conversation.life else []
        self.roots = [Path(os.path.realpath(os.path.expanduser(folder))) for folder in folders]

    def tools(self) -> list[Tool[Any]]:
        return [
            Tool(
                "list_files", "List the files that the user attached or allowed you to read.", Listing, self.list_files
            ),
            Tool("search_files", "Find lines in those files.", Search, self.search_files),
            Tool("read_file", "Read one of those text files. Nothing can be changed.", Reading, self.read_file),
        ]

    def list_files(self, arguments: Listing, caller: Caller) -> dict[str, Any]:
        names = list(islice(self._names(arguments.path), LISTED + 1))
        return {"files": sorted(names[:LISTED]), "truncated": len(names) > LISTED}

    def search_files(self, arguments: Search, caller: Caller) -> dict[str, Any]:
        matches: list[dict[str, Any]] = []
        query = arguments.query.casefold()
        for searched, name in enumerate(self._names(arguments.path)):
            if len(matches) >= FOUND or searched == MOST_SEARCHED or caller.give_up():
                return {"matches": matches[:FOUND], "truncated": True}
            try:
                text = self._read(name)
            except Problem as problem:
                logger.debug("%r was left out of a search: %s", name, problem)
                continue
            matches.extend(islice(_matching_lines(name, text, query), FOUND + 1))
        return {"matches": matches[:FOUND], "truncated": len(matches) > FOUND}

    def read_file(self, arguments: Reading, caller: Caller) -> dict[str, Any]:
        text = redact(self._read(arguments.path))
        end = arguments.offset + PAGE_CHARS
        return {"text": text[arguments.offset : end], "next_offset": end if end < len(text) else None}

    def _names(self, folder: str | None) -> Iterator[str]:
        if folder and self.attachments.filter(name=folder).exists():
            yield folder
            return
        everything = folder in (None, "", ".")
        if everything:
            yield from self.attachments.values_list("name", flat=True)
        for root in self.roots if everything else [self._resolve(str(folder))]:
            with suppress(InterruptedError):
                yield from (storable(str(path)) for path in walk(root) if os.path.isfile(path) and self._allows(path))

    def _read(self, name: str) -> str:
        if attachment := self.attachments.filter(name=name).first():
            return attachment.text
        path = self._resolve(name)
        try:
            if not path.is_file():
                raise Problem(_("%(path)s is not a regular file.") % {"path": name})
            with path.open("rb") as file:
                data = file.read(LARGEST_FILE + 1)
        except OSError as error:
            raise Problem(f"{name}: {error.strerror}") from None
        return as_text(name, len(data), data)

    def _resolve(self, name: str) -> Path:
        for path in (Path(os.path.realpath(root / os.path.expanduser(name))) for root in self.roots):
            if os.path.exists(path) and self._allows(path):
                return path
        # The same words whether or not it exists: nothing is told of what lies outside.
        raise Forbidden(_("%(path)s is not among the files that you may read.") % {"path": clip(name, 200)})

    def _allows(self, path: Path) -> bool:
        """The one rule for listing, searching and reading."""
        real = Path(os.path.realpath(path))
        roots = [root for root in self.roots if real.is_relative_to(root) and _is_on_show(root, real)]
        # The harness's home holds keys and the diary, so allowing a folder above it does not open it.
        private = settings.DATA_DIR if any(settings.DSH_HOME in root.parents for root in roots) else settings.DSH_HOME
        # By identity, not by name: the file system may ignore case.
        hidden = (private, settings.DATA_DIR)
        return bool(roots) and not any(
            os.path.exists(each) and each.samefile(folder) for each in (real, *real.parents) for folder in hidden
        )


def _is_on_show(root: Path, path: Path) -> bool:
    """Not hidden, not ignored, and no key."""
    if path == root:
        return True
    if any(name.startswith(".") for name in path.relative_to(root).parts) or is_ignored(root, path):
        return False
    return path.is_dir() or not KEY_FILE.fullmatch(path.name)


def _matching_lines(name: str, text: str, query: str) -> Iterator[dict[str, Any]]:
    if query not in text.casefold():  # redacting is the slow part
        return
    for number, line in enumerate(redact(text).split("\n"), 1):
        if query in line.casefold():
            yield {"path": name, "line": number, "text": clip(line, 200)}
