"""Finding the three plugins in the harness's settings, and switching them off."""

from collections.abc import Iterator
from contextlib import suppress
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
    home, found = settings.DSH_HOME, Found()
    profiles = sorted(home.glob("profiles/*/"))
    patches = [*(profile / "cordis.patch.yml" for profile in profiles), home / "cordis.patch.yml"]
    ours = switched_off()
    for row_id, plugin in (row for profile in profiles for row in _installed_rows(profile)):
        found.rows[row_id] = (plugin, False)
    for path in filter(Path.is_file, [home / "settings.yaml.imported", *patches, home / "settings.yaml"]):
        try:
            document = _parsed(path.read_bytes())
        except (Problem, OSError) as error:
            found.problems.append((path, str(error)))
            continue
        for name, section in document.items() if isinstance(document, dict) else ():
            if (plugin := plugin_of(name)) and isinstance(section, dict):
                found.config[plugin] |= section
        for row in _rows(document):
            row_id, plugin = row["id"], plugin_of(row["id"], row.get("name")) or found.rows.get(row["id"], [""])[0]
            if plugin:
                disabled = is_true(row["disabled"]) if "disabled" in row else found.rows.get(row_id, ("", False))[1]
                found.rows[row_id] = (plugin, disabled)
                config = row["config"] if isinstance(row.get("config"), dict) else {}
                found.config[plugin] |= config
                if path in patches[:-1]:
                    found.by_profile.setdefault((path.parent.name, plugin), {}).update(config)
                if "disabled" in row and not (path == patches[-1] and row_id in ours):
                    found.users_rows[row_id] = disabled
    return found


@lru_cache(maxsize=16)
def _parsed(data: bytes) -> Any:
    return load_yaml(decode(data))


def _rows(document: Any) -> Iterator[dict[str, Any]]:
    for row in document if isinstance(document, list) else ():
        if isinstance(row, dict):
            yield from _rows(row.get("insert"))
            if isinstance(row.get("id"), str):
                yield row


def _installed_rows(profile: Path) -> Iterator[tuple[str, str]]:
    """A plugin that was added as a package brings its rows in a patch of its own."""
    faults = (Problem, OSError, LookupError, TypeError, AttributeError)
    with suppress(*faults):
        for package in filter(plugin_of, load_json((profile / "package.json").read_bytes())["dependencies"]):
            folder, ids = profile / "node_modules" / package, PLUGINS[plugin_of(package)]
            with suppress(*faults):
                patch = folder / load_json((folder / "package.json").read_bytes())["dsh"]["bundle"]["patch"]
                ids = [
                    row["id"] for row in _rows([{"insert": each.get("insert")} for each in _parsed(patch.read_bytes())])
                ]
            yield from ((row_id, plugin_of(package)) for row_id in ids)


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
    siblings = PLUGINS["sensorium"] if any(plugin == "sensorium" for plugin, _off in found.rows.values()) else []
    ids = list(dict.fromkeys([*found.running, *(row for row in siblings if row not in found.rows)]))
    backups = Dsh().replace_plugins(ids)
    note_old_voice()
    return backups


def switch_back() -> None:
    Dsh().disconnect()
    note_old_voice()
