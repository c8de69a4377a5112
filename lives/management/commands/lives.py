import sys
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from dsh_web.core import commands
from dsh_web.core.errors import Conflict, Problem
from dsh_web.core.files import write_atomically
from dsh_web.core.text import one_line
from lives.exporting import as_markdown
from lives.importing.files import walk
from lives.importing.importer import Importer
from lives.models import Life
from lives.search import get_life


class Command(commands.Command):
    help = "List, import or export digital lives."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        listing = actions.add_parser("list", help="one line for each life")
        importing = actions.add_parser("import", help="Agent Markdown, character cards, settings.yaml, or folders")
        importing.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        exporting = actions.add_parser("export", help="one life to standard output, or all into a folder")
        exporting.add_argument("id", nargs="?", metavar="ID")
        exporting.add_argument("--to", type=Path, metavar="DIR", help="the folder; ./digital-lives unless ID is given")
        for action in (listing, importing, exporting):
            commands.add_yes(action)

    def handle(self, *, action: str, **options: Any) -> None:
        if action == "import":
            self.import_(options["paths"])
        elif action == "list":
            for life in Life.objects.iterator():
                self.say("\t".join([life.id, life.name, life.group, *([] if life.enabled else [_("disabled")])]))
        elif options["id"] and not options["to"]:
            self.say(as_markdown(get_life(options["id"])))
        else:
            lives = [get_life(options["id"])] if options["id"] else list(Life.objects.all())
            self.export(lives, options["to"] or Path("digital-lives"))

    def import_(self, paths: list[Path]) -> None:
        importer = Importer()
        files = [file for path in paths for file in walk(path.expanduser())]
        for number, outcome in importer.from_paths(files):
            self.say(one_line(f"[{number}/{len(files)}] {outcome.source}: {outcome.label}: {outcome.detail}"))
            if outcome.note:
                self.warn(outcome.note)
        self.say(importer.summary)
        if importer.counts["failed"]:
            sys.exit(1)

    def export(self, lives: list[Life], folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        failed = 0
        for life in lives:
            path = folder / f"{life.id}.md"
            try:
                content = as_markdown(life).encode()
                if path.exists() and path.read_bytes() != content:
                    raise Conflict(_("%(path)s exists and differs, so it was left alone.") % {"path": path})
            except Problem as problem:
                self.warn(str(problem))
                failed += 1
            else:
                write_atomically(path, content, durable=False)
                self.say(str(path))
        if failed:
            sys.exit(1)
