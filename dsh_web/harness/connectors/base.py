from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from dsh_web.harness.connectors.user_file import Change, UserFile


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

    def connect(self) -> list[tuple[Path, Path | None]]:
        """Each file and its backup. If one cannot be parsed, none is changed."""
        self.prepare()
        edits = self.edits()
        for edit in edits:
            edit.file.preview(edit.add)
        return [(edit.file.path, edit.file.edit(edit.add)) for edit in edits]

    def disconnect(self) -> None:
        edits = self.edits()
        for edit in edits:
            edit.file.preview(edit.remove)
        for edit in edits:
            edit.file.undo(edit.remove)

    def is_connected(self) -> bool:
        edit = self.edits()[0]
        try:
            return edit.remove(edit.file.text()) != edit.file.text()
        except (ValueError, OSError):
            return False
