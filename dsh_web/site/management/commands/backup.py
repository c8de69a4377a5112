from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from dsh_web.core import commands
from dsh_web.core.errors import Conflict, Problem
from dsh_web.site.backup import back_up


class Command(commands.Command):
    help = "Write everything stored, but for model keys, to one file. It works while the app is serving."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *, file: Path, **options: Any) -> None:
        if not file.parent.is_dir():
            raise Problem(_("There is no folder at %(path)s.") % {"path": file.parent})
        if file.exists() and not (file.is_file() and self.confirm(_("Replace %(path)s?") % {"path": file})):
            raise Conflict(_("%(path)s exists. Choose another name, or add --yes to replace it.") % {"path": file})
        back_up(file)
        self.say(_("Backed up to %(path)s. Model keys are not in it.") % {"path": file})
