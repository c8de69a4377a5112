"""A life's identity. The file is the record, and is read at each use."""

import logging
import os
import stat
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.documents import Unreadable, decode
from dsh_web.core.errors import Conflict
from dsh_web.core.files import write_atomically
from lives import agent_markdown

logger = logging.getLogger(__name__)

MARKDOWN = (".md", ".markdown")
#: Four bytes for each character, and room for frontmatter.
LARGEST_FILE = 4 * limits.IDENTITY_CHARS + 100_000


class IdentityError(Conflict):
    code = "identity_unreadable"


class IdentityTooLarge(IdentityError):
    def __init__(self) -> None:
        super().__init__(_("An identity is limited to %(limit)s characters.") % {"limit": f"{limits.IDENTITY_CHARS:,}"})


def managed_path(life_id: str) -> Path:
    return Path(settings.DSH_HOME, "digital-life", life_id, "agents", f"{life_id}.md")


def read_identity(path: Path) -> str:
    return check_body(_read(path).body, path)


def check_body(body: str, name: str | Path) -> str:
    if not body:
        raise IdentityError(_("%(path)s has no body, so there is no identity in it.") % {"path": name})
    if len(body) > limits.IDENTITY_CHARS:
        raise IdentityTooLarge
    return body


def write_identity(life_id: str, body: str) -> None:
    """Frontmatter that the user put in the file stays."""
    path = managed_path(life_id)
    try:
        head = _read(path).frontmatter
    except IdentityError:
        head = ""
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, file_text(body, head))


def file_text(body: str, frontmatter: str = "") -> str:
    # A body that itself opens like frontmatter needs an empty block before it, to be read back whole.
    if frontmatter or agent_markdown.split(body).body != body:
        return f"---\n{frontmatter}---\n{body}\n"
    return f"{body}\n"


def remove_identity(life_id: str) -> None:
    """The managed file. Its folders stay if anything else is in them."""
    path = managed_path(life_id)
    try:
        path.unlink(missing_ok=True)
        path.parent.rmdir()
        path.parent.parent.rmdir()
    except OSError as error:
        logger.info("%s was not removed: %s", error.filename, error.strerror)


def _read(path: Path) -> agent_markdown.AgentFile:
    try:
        status = path.stat()
        # By the real name too: a link called x.md must not open a key file.
        if not stat.S_ISREG(status.st_mode) or Path(os.path.realpath(path)).suffix.lower() not in MARKDOWN:
            raise IdentityError(_("%(path)s is not a regular Markdown (.md) file.") % {"path": path})
        if status.st_size > LARGEST_FILE:
            raise IdentityTooLarge
        return agent_markdown.split(decode(path.read_bytes()))
    except OSError as error:
        message = _("The identity file %(path)s cannot be read: %(why)s.")
        raise IdentityError(message % {"path": path, "why": error.strerror}) from None
    except Unreadable as error:
        raise IdentityError(f"{path}: {error}") from None
