from typing import Any

from django.core.management import CommandParser

from dsh_web.core import commands
from dsh_web.core.framing import frame_link


class Command(commands.Command):
    help = "Print the path of a one-time sign-in link that lets ORIGIN frame the pages. The bridge runs this."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("origin", metavar="ORIGIN")

    def handle(self, *, origin: str, **options: Any) -> None:
        self.say(frame_link(origin))
