from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.utils.translation import gettext as _

from dsh_web.core import commands, connection
from dsh_web.core.browser import open_in_browser
from dsh_web.core.language import saved_language
from dsh_web.core.storage import held_open
from dsh_web.core.tokens import sign_in_link
from dsh_web.harness.connectors.dsh import refresh_bridge
from dsh_web.harness.connectors.registry import CONNECTORS, outdated_warnings
from dsh_web.site import server
from dsh_web.site.backup import unfinished_restore_warning
from senses.models import Mind
from senses.workspace.warnings import fallback_warning
from senses.workspace.watching import choose_default


class Command(commands.Command):
    help = "Migrate, then run the pages, the API and the ticks."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--workspace",
            action="append",
            default=[],
            metavar="DIR",
            help="watch this folder; the first is the default",
        )
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=connection.DEFAULT_PORT, help="0 takes any free port")
        parser.add_argument("--no-browser", action="store_true")

    def handle(self, *, workspace: list[str], host: str, port: int, no_browser: bool, **options: Any) -> None:
        with ExitStack() as stack:
            if not settings.REDIS_URL:
                stack.enter_context(server.sole_server())
            listener = stack.enter_context(server.listen(host, port))
            stack.enter_context(held_open())
            default = choose_default(workspace)
            if refresh_bridge():
                self.say(_("The bridge is now up to date. Restart DeepSeek Harness to load it."))
            url = server.admit(host, listener.getsockname()[1])
            server.run(listener, lambda: self.announce(url, default, browser=not no_browser))

    def announce(self, url: str, default: Mind, *, browser: bool) -> None:
        link = sign_in_link(settings.PUBLIC_URL or url)
        # Several hosts share the file, so there it names the address that they have in common.
        connection.publish(settings.PUBLIC_URL if settings.PUBLIC_URL and settings.REDIS_URL else url)
        with saved_language():
            self.say(_("dsh-web is running at %(url)s. Ctrl-C stops it.") % {"url": url})
            self.say(_("Sign in, once: %(link)s") % {"link": link})
            for mind in Mind.objects.order_by("pk").rooms():
                self.say(_("Watching %(path)s") % {"path": mind.workspace})
            if not any(connector.is_connected() for connector in CONNECTORS.values()):
                self.say(_("Connect your agent: %(command)s") % {"command": commands.command_line("connect", "dsh")})
            for warning in filter(None, [*outdated_warnings(), unfinished_restore_warning()]):
                self.warn(warning)
            if warning := fallback_warning(default):
                self.warn(_("Warning: %(warning)s") % {"warning": warning})
        if browser:
            open_in_browser(link)
