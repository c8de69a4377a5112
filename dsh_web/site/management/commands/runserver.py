from typing import Any

from django.contrib.staticfiles.management.commands import runserver
from django.core.management import CommandError

from dsh_web.core.commands import command_line


class Command(runserver.Command):
    help = "Not used here: `serve` runs the pages and the ticks together."

    def handle(self, *args: Any, **options: Any) -> None:
        raise CommandError(f"runserver would not run the ticks that move the senses. Use: {command_line('serve')}")
