"""Compile the translations, so that users need no gettext, and carry the pages into the wheel."""

from pathlib import Path
from typing import Any

from babel.messages import mofile, pofile
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for source in Path(self.root, "dsh_web", "locale").rglob("*.po"):
            with source.open("rb") as po, source.with_suffix(".mo").open("wb") as mo:
                mofile.write_mo(mo, pofile.read_po(po))
        if version != "editable":
            build_data["force_include"] |= {"templates": "dsh_web/templates", "static": "dsh_web/static"}
