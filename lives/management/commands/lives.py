import os
import sys
import time
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.management import CommandParser
from django.utils.translation import gettext as _

from dsh_web.core import commands
from dsh_web.core.errors import Conflict, Problem
from dsh_web.core.files import write_atomically
from dsh_web.core.text import one_line
from dsh_web.core.tokens import owner
from lives.cards.exporting import FORMATS, as_card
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
        exporting.add_argument(
            "--format", choices=["md", *FORMATS], default="md", help="Agent Markdown, or a kind of character card"
        )
        exporting.add_argument("--memories", action="store_true", help="put those that the owner sees in the card")
        for action in (listing, importing, exporting):
            commands.add_yes(action)

    def handle(self, *, action: str, **options: Any) -> None:
        if action == "import":
            self.import_(options["paths"])
        elif action == "list":
            for life in Life.objects.iterator():
                self.say("\t".join([life.id, life.name, life.group, *([] if life.enabled else [_("disabled")])]))
        else:
            self.export_asked(options["id"], options["to"], options["format"], with_memories=options["memories"])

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

    def export_asked(self, life_id: str | None, folder: Path | None, ending: str, *, with_memories: bool) -> None:
        if with_memories and ending == "md":
            raise Problem(_("Only a card can hold memories. Add --format json, png or charx."))
        account = owner() if with_memories else None
        lives = [get_life(life_id)] if life_id else list(Life.objects.all())
        is_unprintable = ending in ("png", "charx") and sys.stdout.isatty()
        if folder or not life_id or is_unprintable:
            self.export(lives, folder or Path("digital-lives"), ending, account)
        elif ending == "md":
            self.say(as_markdown(lives[0]))
        else:
            sys.stdout.buffer.write(as_card(lives[0], ending, memories_for=account))

    def export(self, lives: list[Life], folder: Path, ending: str = "md", account: User | None = None) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        failed = 0
        for life in lives:
            path = folder / f"{life.id}.{ending}"
            # A card holds the time of its export. The file gets that time too, so that a repeat gives the same bytes.
            date = int(path.stat().st_mtime if path.exists() else time.time())
            try:
                if ending == "md":
                    content = as_markdown(life).encode()
                else:
                    content = as_card(life, ending, memories_for=account, date=date)
                if path.exists() and path.read_bytes() != content:
                    raise Conflict(_("%(path)s exists and differs, so it was left alone.") % {"path": path})
            except Problem as problem:
                self.warn(str(problem))
                failed += 1
            else:
                write_atomically(path, content, durable=False)
                os.utime(path, (date, date))
                self.say(str(path))
        if failed:
            sys.exit(1)
