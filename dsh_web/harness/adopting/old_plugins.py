"""Finding the three plugins in the harness's settings, and switching them off."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from django.conf import settings

from dsh_web.core.documents import decode, load_json, load_yaml
from dsh_web.core.errors import Problem
from dsh_web.harness.connectors.dsh import Dsh, switched_off
from senses.basics.catalogue import SENSES
from voice.models import RewriteState

logger = logging.getLogger(__name__)

#: What reading a package that is missing, or of another shape, can raise.
PACKAGE_FAULTS = (Problem, OSError, LookupError, TypeError, AttributeError)
#: Each plugin, and the ids of the rows that it usually has.
PLUGINS = {
    "sensorium": [f"sensorium-{sense.replace('_', '-')}" for sense in SENSES],
    "inner-voice": ["dsh-inner-voice"],
    "digital-life": ["digital-life"],
}


def plugin_of(*names: object) -> str:
    return next((plugin for plugin in PLUGINS for name in names if isinstance(name, str) and plugin in name), "")


def is_true(value: object) -> bool:
    return isinstance(value, str) and value.lower() in ("true", "yes", "on")


@dataclass
class Found:
    """What the settings say of the plugins, the later source winning."""

    config: dict[str, dict[str, Any]] = field(default_factory=lambda: {plugin: {} for plugin in PLUGINS})
    #: By row id: its plugin, and whether it is disabled.
    rows: dict[str, tuple[str, bool]] = field(default_factory=dict)
    #: As `rows`, but without what our own switch has done.
    users_rows: dict[str, bool] = field(default_factory=dict)
    #: What each profile says of each plugin. Profiles do not override one another, though `config` must choose.
    by_profile: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)
    problems: list[tuple[Path, str]] = field(default_factory=list)

    @property
    def passed_over(self) -> Iterator[tuple[str, str, str, Any]]:
        """The profile, plugin, key and value, where another profile's value was chosen."""
        for (profile, plugin), config in self.by_profile.items():
            for key, value in config.items():
                chosen = self.config[plugin][key]
                if value != chosen and any(other.get(key) is chosen for other in self.by_profile.values()):
                    yield profile, plugin, key, value

    @property
    def running(self) -> list[str]:
        return [row for row, (_plugin, disabled) in self.rows.items() if not disabled]


def find_plugins() -> Found:
    home = settings.DSH_HOME
    profiles = sorted(home.glob("profiles/*/"))
    profile_patches = [profile / "cordis.patch.yml" for profile in profiles]
    home_patch = home / "cordis.patch.yml"
    ours = switched_off()
    found = Found()
    for profile in profiles:
        for row_id, plugin in _installed_rows(profile):
            found.rows[row_id] = (plugin, False)
    sources = [home / "settings.yaml.imported", *profile_patches, home_patch, home / "settings.yaml"]
    for path in filter(Path.is_file, sources):
        try:
            document = _parsed(path.read_bytes())
        except (Problem, OSError) as error:
            found.problems.append((path, str(error)))
            continue
        _note_sections(found, document)
        profile_name = path.parent.name if path in profile_patches else ""
        for row in _rows(document):
            disabled_by_us = path == home_patch and row["id"] in ours
            _note_row(found, row, profile_name, disabled_by_us=disabled_by_us)
    return found


def _note_sections(found: Found, document: Any) -> None:
    if not isinstance(document, dict):
        return
    for name, section in document.items():
        plugin = plugin_of(name)
        if plugin and isinstance(section, dict):
            found.config[plugin] |= section


def _note_row(found: Found, row: dict[str, Any], profile_name: str, *, disabled_by_us: bool) -> None:
    """What the row does not say stays as an earlier source had it."""
    row_id = row["id"]
    earlier_plugin, disabled = found.rows.get(row_id, ("", False))
    plugin = plugin_of(row_id, row.get("name")) or earlier_plugin
    if not plugin:
        return
    if "disabled" in row:
        disabled = is_true(row["disabled"])
        if not disabled_by_us:
            found.users_rows[row_id] = disabled
    found.rows[row_id] = (plugin, disabled)
    config = row["config"] if isinstance(row.get("config"), dict) else {}
    found.config[plugin] |= config
    if profile_name:
        found.by_profile.setdefault((profile_name, plugin), {}).update(config)


@lru_cache(maxsize=16)
def _parsed(data: bytes) -> Any:
    return load_yaml(decode(data))


def _rows(document: Any) -> Iterator[dict[str, Any]]:
    if not isinstance(document, list):
        return
    for row in document:
        if isinstance(row, dict):
            yield from _rows(row.get("insert"))
            if isinstance(row.get("id"), str):
                yield row


def _installed_rows(profile: Path) -> Iterator[tuple[str, str]]:
    """A plugin that was added as a package brings its rows in a patch of its own."""
    try:
        dependencies = load_json((profile / "package.json").read_bytes())["dependencies"]
        packages = list(filter(plugin_of, dependencies))
    except PACKAGE_FAULTS as error:
        logger.debug("Found no packages in %s: %r", profile, error)
        return
    for package in packages:
        plugin = plugin_of(package)
        folder = profile / "node_modules" / package
        try:
            row_ids = _bundled_row_ids(folder)
        except PACKAGE_FAULTS as error:
            logger.info("Assuming the usual rows of %s, because its patch cannot be read: %r", folder, error)
            row_ids = PLUGINS[plugin]
        for row_id in row_ids:
            yield row_id, plugin


def _bundled_row_ids(package: Path) -> list[str]:
    manifest = load_json((package / "package.json").read_bytes())
    patch = package / manifest["dsh"]["bundle"]["patch"]
    return [row["id"] for change in _parsed(patch.read_bytes()) for row in _rows(change.get("insert"))]


def note_old_voice() -> None:
    """While that plugin runs, the day files and DeepSeek Harness's rewrites are left to it."""
    found = find_plugins()
    switched_on = is_true(found.config["inner-voice"].get("enabled", "true"))
    runs = switched_on and any(found.rows[row][0] == "inner-voice" for row in found.running)
    if RewriteState.load().old_plugin_runs != runs:
        RewriteState.objects.update(old_plugin_runs=runs)


def switch() -> list[Path]:
    """Connect the harness and disable the plugins' rows. Gives the backups."""
    found = find_plugins()
    # A user's patch names only the senses that they changed.
    has_sensorium = any(plugin == "sensorium" for plugin, _disabled in found.rows.values())
    unnamed = [row for row in PLUGINS["sensorium"] if has_sensorium and row not in found.rows]
    ids = [*found.running, *unnamed]
    backups = Dsh().replace_plugins(ids)
    note_old_voice()
    return backups


def switch_back() -> None:
    Dsh().disconnect()
    note_old_voice()
