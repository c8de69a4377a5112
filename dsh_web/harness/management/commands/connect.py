from argparse import BooleanOptionalAction
from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from dsh_web.core import commands
from dsh_web.core.connection import is_serving
from dsh_web.core.errors import Problem
from dsh_web.harness.connectors.hooks import ClaudeCode
from dsh_web.harness.connectors.registry import CONNECTORS
from senses.history.snapshot import look
from senses.wording.note import compose
from senses.workspace.watching import Directory


class Command(commands.Command):
    help = "Wire a harness to this app. Its other settings stay, and a backup is kept."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("harness", choices=list(CONNECTORS))
        parser.add_argument(
            "--autostart", action=BooleanOptionalAction, help="let the harness start `serve` when it is down"
        )
        parser.add_argument("--remove", action="store_true", help="delete only our entries")
        parser.add_argument("--status-line", action="store_true", help="show the mood in Claude Code's status line")

    def handle(self, *, harness: str, autostart: bool | None, remove: bool, **options: Any) -> None:
        connector = CONNECTORS[harness]
        if options.get("status_line") and not isinstance(connector, ClaudeCode):
            raise Problem(_("Only Claude Code has a status line."))
        if remove:
            farewell = connector.farewell()
            connector.disconnect()
            for line in farewell:
                self.say(line)
            self.say(_("%(harness)s is disconnected.") % {"harness": connector.title})
            return
        was_outdated = connector.is_outdated()
        if autostart is not None:
            connector.set_autostart(autostart)
        edited = connector.connect()
        self.say(_("%(harness)s is connected.") % {"harness": connector.title})
        if was_outdated:
            self.say(_("What an older release had installed is now up to date."))
        if options.get("status_line") and isinstance(connector, ClaudeCode):
            self.say(connector.add_status_line())
        for path, backup in edited:
            self.say(f"  {path}" + (" " + _("(backup: %(name)s)") % {"name": backup.name} if backup else ""))
        directory = Directory()
        sight = look(directory.default, disabled=directory.config.disabled)
        if note := compose(sight, mood=directory.config.mood_in_note).text:
            self.say("\n" + _("Each turn will get a note like this:"))
            self.say("".join(f"  {line}\n" for line in note.splitlines()) + "\n")
        for step in connector.next_steps():
            self.say(step)
        if not autostart and not is_serving():
            self.say(
                _("The app is not running. Start it with: %(command)s") % {"command": commands.command_line("serve")}
            )
