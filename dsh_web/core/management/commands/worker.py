from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from dsh_web.core import commands
from dsh_web.core.workers import QUEUES, Embedded


class Command(commands.Command):
    help = "Run the tasks, when Redis is set."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--queue", action="append", choices=list(QUEUES), help="serve only this queue")

    def handle(self, *, queue: list[str] | None, **options: Any) -> None:
        from dsh_web.celery import app

        queues = {name: QUEUES[name] for name in queue or QUEUES}
        Embedded(app, queues, beat=False).run(lambda: self.say(_("The worker is running. Ctrl-C stops it.")))
