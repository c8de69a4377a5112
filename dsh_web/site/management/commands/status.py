from typing import Any

from django.db import connection
from django.utils.translation import gettext as _

from dsh_web.core import commands
from dsh_web.core.connection import is_serving, local_url
from dsh_web.core.llm.parts import NoModel
from dsh_web.core.llm.targets import target_for
from dsh_web.harness.connectors.registry import CONNECTORS
from dsh_web.site import health
from senses.basics.catalogue import Sense
from senses.history.snapshot import look
from senses.wording.sentences import SENTENCES
from senses.workspace.warnings import workspace_warnings
from senses.workspace.watching import Directory, choose_default


class Command(commands.Command):
    help = "Show the present reading and the health of each part."

    def handle(self, **options: Any) -> None:
        directory, serving = Directory(), is_serving()
        if not serving:
            choose_default()
        sight = look(directory.default)
        self.say(f"{sight.mind} · {sight.mind.workspace or ''}")
        for sense in Sense:
            if sense not in directory.config.disabled:
                self.say(f"  {sense.label}: {SENTENCES[sense](sight)}")
        self.say()
        stopped = _("not running. Start it with: %(command)s") % {"command": commands.command_line("serve")}
        connected = [connector.title for connector in CONNECTORS.values() if connector.is_connected()]
        parts = {
            _("Server"): local_url() if serving else stopped,
            _("Database"): connection.display_name,
            _("Ticks"): _("not running") if health.late_ticks() or not serving else _("on time"),
            _("Model"): self.model(),
            _("Harness"): ", ".join(connected) or _("none"),
        }
        for part, state in parts.items():
            self.say(f"{part}: {state}")
        for warning in (health.warnings if serving else workspace_warnings)(directory.default):
            self.warn(_("Warning: %(warning)s") % {"warning": warning})

    def model(self) -> str:
        try:
            target = target_for("lives")
        except NoModel as problem:
            return str(problem)
        return f"{target.model} · {target.url}"
