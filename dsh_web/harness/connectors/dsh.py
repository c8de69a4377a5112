"""DeepSeek Harness: the bridge's files, a row in the home patch that loads them, and rows that disable old plugins."""

import json
import os
import sys
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _
from yaml import Node, SequenceNode

from dsh_web.core import connection
from dsh_web.core.commands import own_program
from dsh_web.core.files import write_atomically, write_if_changed
from dsh_web.core.language import saved_language
from dsh_web.core.text import compact_json
from dsh_web.harness.connectors import patch_rows
from dsh_web.harness.connectors.base import Connector, Edit
from dsh_web.harness.connectors.user_file import UserFile

SOURCE = Path(__file__).parent.parent / "bridge"
#: Older harnesses do not start with a relative path in a row, and take a package by its name.
PACKAGE = "dsh-web-bridge"
ROW = f"{{insert: [{{id: dsh-web, name: {PACKAGE}}}]}}"
RELATIVE_PATH = "./dsh-web/bridge/index.js"


def home_patch() -> UserFile:
    return UserFile(settings.DSH_HOME / "cordis.patch.yml")


def _inserted(row: Node) -> list[str]:
    plugins = patch_rows.field(row, "insert")
    return [patch_rows.scalar(plugin, "id") for plugin in plugins.value] if isinstance(plugins, SequenceNode) else []


def _add(text: str) -> str:
    if _has_row(text):
        return text.replace(RELATIVE_PATH, PACKAGE)
    return patch_rows.append(text, ROW)


def _has_row(text: str) -> bool:
    return any("dsh-web" in _inserted(row) for row in patch_rows.rows(text))


def _remove(text: str) -> str:
    text = patch_rows.remove(text, lambda row: _inserted(row) == ["dsh-web"])
    if _has_row(text):
        raise ValueError(_("the dsh-web plugin shares its row with others; delete it there by hand"))
    return text


def _switched_off_path() -> Path:
    """Not in the database: it describes this machine's patch, which a restore does not change."""
    return settings.DATA_DIR / "switched-off.json"


def switched_off() -> list[str]:
    """The ids of the rows that we have disabled."""
    return json.loads(_switched_off_path().read_bytes()) if _switched_off_path().exists() else []


def _enable_again(text: str) -> str:
    def is_ours(row: Node) -> bool:
        disables = patch_rows.scalar(row, "disabled") == "true" and len(row.value) == 2
        return disables and patch_rows.scalar(row, "id") in switched_off()

    return patch_rows.remove(text, is_ours)


def _bridge_files() -> dict[str, bytes]:
    """Each comes after those that it names: a running harness reloads them, and a missing one would stop it."""
    files = {
        "portrait.css": (settings.BASE_DIR / "static" / "senses" / "senses.css").read_bytes(),
        "program.json": json.dumps(own_program()).encode(),
    }
    last = ["link.js", "absence.js", "host.js", "outbox.js", "toolbox.js", "client.js", "index.js", "package.json"]
    first = sorted({source.name for source in SOURCE.iterdir()} - set(last))
    return files | {name: (SOURCE / name).read_bytes() for name in first + last}


def install_bridge() -> None:
    folder = settings.DATA_DIR / "bridge"
    folder.mkdir(exist_ok=True)
    for name, content in _bridge_files().items():
        write_atomically(folder / name, content)
    _link_package(folder)
    write_words()


def _package_link() -> Path:
    return settings.DSH_HOME / "node_modules" / PACKAGE


def _link_package(folder: Path) -> None:
    link = _package_link()
    if link.resolve() == folder.resolve():
        return
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    if sys.platform == "win32":  # a junction needs no special rights there
        import _winapi

        _winapi.CreateJunction(str(folder), str(link))
    else:
        link.symlink_to(os.path.relpath(folder, link.parent.resolve()))


def write_words() -> None:
    """What the bridge says while it cannot ask the app, in the saved language."""
    with saved_language():
        words = {
            "lost": _(
                "dsh-web is not reachable (WHY). Start it with `dsh-web serve`; until then, carry on without it."
            ),
            "back": _("dsh-web is reachable again."),
        }
    path = settings.DATA_DIR / "bridge" / "words.json"
    if path.parent.is_dir():
        write_if_changed(path, json.dumps(words).encode())


def _bridge_is_outdated() -> bool:
    folder = settings.DATA_DIR / "bridge"
    same = (
        (folder / name).is_file() and (folder / name).read_bytes() == data for name, data in _bridge_files().items()
    )
    return folder.is_dir() and not all(same)


def refresh_bridge() -> bool:
    """After an upgrade, the installed copy follows. Returns whether it had to."""
    outdated = _bridge_is_outdated()
    if outdated:
        install_bridge()
    return outdated


class Dsh(Connector):
    name, title = "dsh", "DeepSeek Harness"

    def edits(self) -> list[Edit]:
        return [Edit(home_patch(), _add, lambda text: _enable_again(_remove(text)))]

    def replace_plugins(self, ids: list[str]) -> list[Path]:
        """Connect, and disable these rows. The home patch has the last word. Gives the backups."""

        def disable(text: str) -> str:
            for row_id in ids:
                text = patch_rows.append(text, f"{{id: {compact_json(row_id)}, disabled: true}}")
            return text

        home_patch().preview(disable)
        backups = [backup for _path, backup in self.connect()]
        write_atomically(_switched_off_path(), json.dumps([*switched_off(), *ids]))
        return [backup for backup in (*backups, home_patch().edit(disable)) if backup]

    def farewell(self) -> list[str]:
        if not switched_off():
            return []
        return [_("The plugins are enabled again, and the bridge is removed. Restart DeepSeek Harness.")]

    def disconnect(self) -> None:
        super().disconnect()
        _package_link().unlink(missing_ok=True)
        _switched_off_path().unlink(missing_ok=True)

    def is_outdated(self) -> bool:
        return self.is_connected() and (_bridge_is_outdated() or RELATIVE_PATH in home_patch().text())

    def prepare(self) -> None:
        if connection.is_revoked():
            connection.publish(connection.local_url())
        install_bridge()

    def next_steps(self) -> list[str]:
        return [_("Restart DeepSeek Harness to load the bridge.")]
