from django.utils.translation import gettext as _

from dsh_web.core.commands import command_line
from dsh_web.harness.connectors.base import Connector
from dsh_web.harness.connectors.dsh import Dsh
from dsh_web.harness.connectors.hooks import ClaudeCode, Codex

CONNECTORS: dict[str, Connector] = {connector.name: connector for connector in (Dsh(), ClaudeCode(), Codex())}


def outdated_warnings() -> list[str]:
    """The hooks are in the user's own settings, which change only when they ask."""
    message = _("%(harness)s was connected by an older release. Bring it up to date with: %(command)s")
    return [
        message % {"harness": connector.title, "command": command_line("connect", name)}
        for name, connector in CONNECTORS.items()
        if connector.is_outdated()
    ]
