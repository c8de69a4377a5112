import json
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar
from urllib.parse import urlsplit

from django.conf import settings

from dsh_web.core.commands import own_program
from dsh_web.core.connection import DEFAULT_PORT, is_revoked, local_url
from dsh_web.core.files import write_atomically
from dsh_web.harness.connectors.user_file import Change, UserFile
from dsh_web.harness.models import Contact


@dataclass(frozen=True)
class Edit:
    file: UserFile
    add: Change
    remove: Change


class Connector:
    name: ClassVar[str]
    title: ClassVar[str]

    def edits(self) -> list[Edit]:
        raise NotImplementedError

    def prepare(self) -> None:
        """Put in place whatever the edits will point to."""

    def next_steps(self) -> list[str]:
        """What is left for the user to do."""
        raise NotImplementedError

    def is_outdated(self) -> bool:
        """Whether an older release connected it, so that connecting again would install more."""
        return False

    def is_cut_off(self) -> bool:
        """Whether what it has for reaching the app no longer works."""
        return self.is_connected() and is_revoked()

    def farewell(self) -> list[str]:
        """What else disconnecting will do."""
        return []

    @property
    def autostart_path(self) -> Path:
        return settings.DATA_DIR / f"autostart-{self.name}.json"

    def set_autostart(self, wanted: bool) -> None:
        """The bridge and the hook run this command when they find the app down."""
        path = self.autostart_path
        if wanted:
            command = [
                *own_program(),
                "serve",
                "--no-browser",
                "--port",
                str(urlsplit(local_url()).port or DEFAULT_PORT),
            ]
            write_atomically(path, json.dumps({"command": command}))
        else:
            path.unlink(missing_ok=True)

    def connect(self) -> list[tuple[Path, Path | None]]:
        """Each file and its backup. If one cannot be parsed, none is changed."""
        self.prepare()
        edits = self.edits()
        for edit in edits:
            edit.file.preview(edit.add)
        Contact.objects.filter(harness=self.name).update(unreadable=0, unreadable_at=None, last_unreadable="")
        return [(edit.file.path, edit.file.edit(edit.add)) for edit in edits]

    def disconnect(self) -> None:
        edits = self.edits()
        for edit in edits:
            edit.file.preview(edit.remove)
        for edit in edits:
            edit.file.undo(edit.remove)
        self.set_autostart(False)

    def is_connected(self) -> bool:
        edit = self.edits()[0]
        try:
            return edit.remove(edit.file.text()) != edit.file.text()
        except (ValueError, OSError, RecursionError):
            return False
