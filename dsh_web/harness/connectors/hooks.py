"""Claude Code and Codex: the same hooks in a JSON file, and each one's own way to name an MCP server."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tomlkit
from django.conf import settings
from django.utils.translation import gettext as _

from dsh_web.core import connection
from dsh_web.core.commands import command_line, own_program
from dsh_web.harness.connectors.base import Connector, Edit
from dsh_web.harness.connectors.user_file import Change, UserFile
from dsh_web.harness.mcp_listing import save_listing
from lives.models import CONSULTATION_SECONDS

SERVER = "dsh-web"
RELAY = "mcp-relay"
#: The starts of the names that the app reads from its environment.
APP_VARIABLES = ("DSH_WEB_", "DEEPSEEK_", "TZ", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_", "PYTHON")
#: Both would give up on a call after a minute.
CALL_SECONDS = CONSULTATION_SECONDS + 20
#: That hook only says which project a call of our own tools comes from.
MATCHERS = {"PreToolUse": f"mcp__{SERVER}__.*"}
#: In seconds. Codex warns at each start of a longer one.
TIMEOUTS = {"Interrupt": 3}
#: Ours alone, and not a line of the user's that also runs it.
OUR_LINE = re.compile(r"""[^;|&$`]*dsh[-_]web(\.exe)?["']? status-line""", re.IGNORECASE)
OUR_COMMAND = re.compile(r"""dsh[-_]web(\.exe)?["']? hook (claude-code|codex)$""", re.IGNORECASE)


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def _editing(parse: Callable[[str], Any], dump: Callable[[Any, str], str], change: Callable[[Any], None]) -> Change:
    def edit(text: str) -> str:
        document = parse(text)
        try:
            change(document)
        except (TypeError, AttributeError):
            raise ValueError(_("it does not have the expected shape")) from None
        return text if document == parse(text) else dump(document, text)

    return edit


def in_json(change: Callable[[Any], None]) -> Change:
    def dump(document: Any, before: str) -> str:
        indent = re.search(r"^[ \t]+", before, re.MULTILINE)
        text = json.dumps(document, indent=indent[0] if indent else 2, ensure_ascii=False)
        return text.encode(errors="backslashreplace").decode() + "\n"  # half a surrogate pair stays an escape

    return _editing(lambda text: json.loads(text.strip() or "{}"), dump, change)


def in_toml(change: Callable[[Any], None]) -> Change:
    return _editing(tomlkit.parse, lambda document, _before: tomlkit.dumps(document), change)


def _is_ours(hook: Any) -> bool:
    return bool(OUR_COMMAND.search(str(hook.get("command"))))


def _remove_hooks(document: Any) -> None:
    events = document.get("hooks", {})
    for name, groups in list(events.items()):
        for group in [group for group in groups if any(map(_is_ours, group.get("hooks", [])))]:
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
            if not group["hooks"]:
                groups.remove(group)
            if not groups:
                del events[name]
            if not events:
                del document["hooks"]


def _has_our_line(document: Any) -> bool:
    return bool(OUR_LINE.fullmatch(str((document.get("statusLine") or {}).get("command"))))


def _remove_hooks_and_line(document: Any) -> None:
    _remove_hooks(document)
    if _has_our_line(document):
        del document["statusLine"]


def _remove_server(table: str) -> Callable[[Any], None]:
    def remove(document: Any) -> None:
        if SERVER in document.get(table, {}):
            del document[table][SERVER]
            if not document[table]:
                del document[table]

    return remove


class Hooked(Connector):
    events: tuple[str, ...]

    def prepare(self) -> None:
        connection.publish(connection.local_url())

    def hook_command(self) -> str:
        return command_line("hook", self.name)

    def is_cut_off(self) -> bool:
        """The hooks read the present token and address, but the MCP entry holds its own."""
        if not self.is_connected():
            return False
        try:
            servers = self.edits()[1].file.text()
        except (ValueError, OSError):
            return False
        is_current = connection.agent_token() in servers and f"{connection.local_url()}/mcp" in servers
        return connection.is_revoked() or not (is_current or RELAY in servers)

    def add_hooks(self, document: Any) -> None:
        for event in self.events:
            wanted = {"type": "command", "command": self.hook_command(), "timeout": TIMEOUTS.get(event, 5)}
            groups = document.setdefault("hooks", {}).setdefault(event, [])
            present = [hook for group in groups for hook in group.get("hooks", []) if _is_ours(hook)]
            for hook in present:
                hook["command"] = wanted["command"]
            if not present:
                matcher = {"matcher": MATCHERS[event]} if event in MATCHERS else {}
                groups.append({**matcher, "hooks": [wanted]})

    def is_outdated(self) -> bool:
        if not self.is_connected():
            return False
        hooks = json.loads(self.edits()[0].file.text())["hooks"]
        installed = [
            event
            for event, groups in hooks.items()
            if any(_is_ours(hook) for group in groups for hook in group.get("hooks", []))
        ]
        return not set(self.events).issubset(installed)

    def server(self, headers: str) -> dict[str, Any]:
        sent = {"Authorization": f"Bearer {connection.agent_token()}", "X-Dsh-Harness": self.name}
        return {"url": f"{connection.local_url()}/mcp", headers: sent}

    def next_steps(self) -> list[str]:
        return [_("Its reasoning is archived, and sent to no model until you allow that under Settings → Inner voice.")]


class ClaudeCode(Hooked):
    name, title = "claude-code", "Claude Code"
    events = (
        *("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch"),
        *("Stop", "StopFailure", "Interrupt", "SessionEnd"),
    )

    def edits(self) -> list[Edit]:
        def add_server(document: Any) -> None:
            document.setdefault("mcpServers", {})[SERVER] = {
                "type": "http",
                **self.server("headers"),
                "timeout": 1000 * CALL_SECONDS,
            }

        hooks = claude_home() / "settings.json"
        servers = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
        return [
            Edit(UserFile(hooks), in_json(self.add_hooks), in_json(_remove_hooks_and_line)),
            Edit(UserFile(servers), in_json(add_server), in_json(_remove_server("mcpServers"))),
        ]

    def add_status_line(self) -> str:
        """Never in place of the user's own. Returns what to tell them."""
        command = command_line("status-line")
        file = self.edits()[0].file
        document = json.loads(file.text())
        if document.get("statusLine") and not _has_our_line(document):
            message = _("You have a status line, and it stays. To show the mood in it, pipe its input to: %(command)s")
            return message % {"command": command}
        file.edit(in_json(lambda settings: settings.update(statusLine={"type": "command", "command": command})))
        return _("The status line will show the mood.")

    def next_steps(self) -> list[str]:
        return [
            _("Restart Claude Code."),
            _('The diary stays empty unless its settings.json has "showThinkingSummaries": true.'),
            *super().next_steps(),
        ]


class Codex(Hooked):
    name, title = "codex", "Codex"
    events = ("SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "Interrupt")

    def hook_command(self) -> str:
        """On Windows it runs hooks in PowerShell, which takes a quoted program for a string."""
        command = super().hook_command()
        return f"& {command}" if command.startswith('"') else command

    def prepare(self) -> None:
        super().prepare()
        self.renew_relay()

    def renew_relay(self) -> None:
        if self.autostart_path.exists():
            save_listing()

    def relay(self) -> dict[str, Any]:
        """Codex never tries again a server that was down at its start, so this one stands in until the app is up."""
        program, *arguments = own_program()
        return {
            "command": program,
            "args": [*arguments, RELAY, self.name],
            "env": {"DSH_HOME": str(settings.DSH_HOME)},
            # Codex passes on only the variables that are named, and the app may be started from here.
            "env_vars": sorted(name for name in os.environ if name.upper().startswith(APP_VARIABLES)),
            "startup_timeout_sec": 60,
        }

    def edits(self) -> list[Edit]:
        def add_server(document: Any) -> None:
            server = self.relay() if self.autostart_path.exists() else self.server("http_headers")
            servers = document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
            servers[SERVER] = server | {"tool_timeout_sec": CALL_SECONDS}

        folder = codex_home()
        return [
            Edit(UserFile(folder / "hooks.json"), in_json(self.add_hooks), in_json(_remove_hooks)),
            Edit(UserFile(folder / "config.toml"), in_toml(add_server), in_toml(_remove_server("mcp_servers"))),
        ]

    def next_steps(self) -> list[str]:
        return [
            _("Restart Codex, and approve the new hooks with /hooks. They do not run until you have."),
            _('The diary stays empty unless its config.toml has model_reasoning_summary = "detailed".'),
            *super().next_steps(),
        ]
