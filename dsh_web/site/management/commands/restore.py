from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core import commands
from dsh_web.core.errors import Conflict
from dsh_web.site import backup
from dsh_web.site.health import workers_are_running
from dsh_web.site.server import sole_server


class Command(commands.Command):
    help = "Read a backup into the present database, SQLite or PostgreSQL. Stop the app first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *, file: Path, **options: Any) -> None:
        if settings.REDIS_URL and workers_are_running():  # no lock file reaches another machine
            raise Conflict(
                _("A worker or beat was running just now. Stop every process, wait a minute, and try again.")
            )
        with sole_server(), backup.opened(file) as archive:
            if backup.has_data():
                if not self.confirm(_("Replace all the data that is here?")):
                    raise Conflict(_("There is data here already. Add --yes to replace it."))
                before = settings.DATA_DIR / "backups" / f"before-restore-{timezone.now():%Y%m%dT%H%M%S}.zip"
                before.parent.mkdir(mode=0o700, exist_ok=True)
                backup.back_up(before)
                self.say(_("What was here is kept in %(path)s.") % {"path": before})
            backup.restore(archive)
        self.say(_("Restored. Enter any model keys again under Settings → Models."))
