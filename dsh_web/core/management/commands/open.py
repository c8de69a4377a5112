from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from dsh_web.core import commands
from dsh_web.core.browser import open_in_browser
from dsh_web.core.connection import browser_url, is_serving
from dsh_web.core.tokens import sign_in_link


class Command(commands.Command):
    help = "Print and open a new sign-in link."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--no-browser", action="store_true", help="only print the link")

    def handle(self, *, no_browser: bool, **options: Any) -> None:
        link = sign_in_link(browser_url())
        self.say(link)
        if not is_serving():
            self.warn(
                _("The app is not running. Start it with: %(command)s") % {"command": commands.command_line("serve")}
            )
        elif not no_browser:
            open_in_browser(link)
