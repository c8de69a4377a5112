"""Editing a settings file that is the user's: with a backup, and so that undoing gives back the very same bytes."""

import codecs
import hashlib
import json
import os
import stat
from collections.abc import Callable
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _

from dsh_web.core.errors import Problem
from dsh_web.core.files import keep_copy, write_atomically
from dsh_web.core.text import one_line

#: From the file's text to its new text. Raises ValueError if it cannot be parsed.
Change = Callable[[str], str]


class UserFile:
    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.realpath(path))  # dotfiles are often links, and must stay so
        self._memo = settings.DATA_DIR / "edits" / f"{_digest(os.fsencode(self.path))}.json"

    def text(self) -> str:
        return self._bytes().decode("utf-8-sig").replace("\r\n", "\n")

    def preview(self, change: Change) -> bytes:
        """The new content, with the file's own line ends and byte-order mark."""
        before = self._bytes()
        try:
            text = change(self.text())
        except (ValueError, RecursionError) as error:
            message = _("%(path)s cannot be parsed, so it was left alone: %(why)s")
            raise Problem(message % {"path": self.path, "why": one_line(str(error))}) from None
        if text == self.text():
            return before
        mark = codecs.BOM_UTF8 if before.startswith(codecs.BOM_UTF8) else b""
        if b"\r\n" in before:
            text = text.replace("\n", "\r\n")
        return mark + text.encode()

    def edit(self, change: Change) -> Path | None:
        """Returns the backup, if one was made."""
        after = self.preview(change)
        if after == self._bytes():
            return None
        earlier = self._untouched_memo()
        backup = self._replace(after)
        self._memo.parent.mkdir(exist_ok=True)
        original = earlier["original"] if earlier else str(backup or "")
        write_atomically(self._memo, json.dumps({"original": original, "written": _digest(after)}))
        return backup

    def undo(self, removal: Change) -> None:
        """Put the original back if nobody has changed the file since. Otherwise take out only what is ours."""
        after = self.preview(removal)
        memo = self._untouched_memo()
        if memo and not memo["original"]:
            self.path.unlink()
        elif memo and self._is_free_of_ours(Path(memo["original"]), removal):
            write_atomically(self.path, Path(memo["original"]).read_bytes(), mode=self._mode())
        elif after != self._bytes():
            self._replace(after)
        self._memo.unlink(missing_ok=True)

    @staticmethod
    def _is_free_of_ours(original: Path, removal: Change) -> bool:
        return original.is_file() and UserFile(original).preview(removal) == original.read_bytes()

    def _bytes(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def _mode(self) -> int:
        return stat.S_IMODE(self.path.stat().st_mode) if self.path.exists() else 0o600

    def _untouched_memo(self) -> dict[str, str]:
        memo = json.loads(self._memo.read_bytes()) if self._memo.exists() else {}
        return memo if memo.get("written") == _digest(self._bytes()) else {}

    def _replace(self, content: bytes) -> Path | None:
        backup = keep_copy(self.path) if self.path.exists() else None
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path, content, mode=self._mode())
        return backup


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
