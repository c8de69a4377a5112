from typing import Any

from django.core.management import CommandParser
from django.utils.translation import gettext as _

from dsh_web.core import commands
from dsh_web.core.connection import browser_url, is_serving
from dsh_web.core.errors import Problem
from dsh_web.harness.adopting import old_plugins
from dsh_web.harness.adopting.run import adopt
from dsh_web.harness.adopting.sessions import HOMES, adopt_sessions, has_past_logs
from senses.workspace.watching import choose_default


class Command(commands.Command):
    help = "Take over the three plugins' data and settings, and past DeepSeek Harness sessions. No original changes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--from", dest="harness", choices=list(HOMES), help="take only this harness's past sessions"
        )
        parser.add_argument("--dry-run", action="store_true", help="only say what would be taken")
        parser.add_argument("--switch", action="store_true", help="also connect the harness and disable the plugins")
        parser.add_argument("--switch-back", action="store_true", help="undo --switch, and do nothing else")

    def handle(self, *, dry_run: bool, switch: bool, switch_back: bool, **options: Any) -> None:
        harness = options.get("harness")
        if harness and (switch or switch_back):
            raise Problem(_("--switch and --switch-back are about the plugins, and do not go with --from."))
        if switch_back and not dry_run:
            old_plugins.switch_back()
            self.say(_("The plugins are enabled again, and the bridge is removed. Restart DeepSeek Harness."))
            return
        if not is_serving():
            choose_default()
        if harness:
            self.adopt_sessions(harness, dry=dry_run)
            return
        self.show(adopt(self.progress, dry=dry_run).report(), dry=dry_run)
        running = old_plugins.find_plugins().running
        if dry_run:
            return
        if switch or (
            running and self.confirm(_("Connect DeepSeek Harness to this app, and disable the old plugins?"))
        ):
            self.switch()
        elif running:
            self.say(
                _("The old plugins are still enabled. To switch: %(command)s")
                % {"command": commands.command_line("adopt", "--switch")}
            )

    def adopt_sessions(self, harness: str, *, dry: bool) -> None:
        if not has_past_logs(harness):
            self.say(_("No sessions were found in %(path)s.") % {"path": HOMES[harness]()})
        self.show(adopt_sessions(harness, self.progress, dry=dry).report(), dry=dry)

    def progress(self, done: int, total: int) -> None:
        if total >= 20 and (done == total or done % (total // 10) == 0):
            self.say(f"[{done}/{total}]")

    def show(self, report: dict[str, Any], *, dry: bool) -> None:
        self.say(_("A real run would take:") if dry else _("Taken:"))
        for title, count in report["taken"]:
            self.say(f"  {title}: {count}")
        unwatched = _("Sessions also came from these folders. Watch them under Settings → Senses, and adopt again:")
        for heading, lines in ((_("Skipped:"), report["skipped"]), (unwatched, report["unwatched"])):
            if lines:
                self.say("\n  ".join([heading, *lines]))

    def switch(self) -> None:
        for backup in old_plugins.switch()[:1]:
            self.say(_("(backup: %(name)s)") % {"name": backup})
        self.say(
            _("Restart DeepSeek Harness. The settings pages and the @ picker now live at %(url)s.")
            % {"url": browser_url()}
        )
        self.say(_("The way back: %(command)s") % {"command": commands.command_line("adopt", "--switch-back")})
