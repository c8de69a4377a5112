from typing import Any

from django.utils.translation import gettext as _

from dsh_web.core import commands
from dsh_web.core.workers import Embedded


class Command(commands.Command):
    help = "Send the ticks, when Redis is set."

    def handle(self, **options: Any) -> None:
        from dsh_web.celery import app

        Embedded(app, {}).run(lambda: self.say(_("Beat is running. Ctrl-C stops it.")))
