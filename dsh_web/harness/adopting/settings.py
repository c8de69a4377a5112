"""The plugins' settings, and the lives among them."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from dsh_web.core.documents import Script
from dsh_web.core.errors import Problem
from dsh_web.core.llm.targets import DEEPSEEK, from_endpoint, target_or_none
from dsh_web.core.models import Endpoint, ModelChoice, Purpose, Singleton
from dsh_web.core.tokens import digest
from dsh_web.harness.adopting.ledger import Ledger
from dsh_web.harness.adopting.old_plugins import PLUGINS, Found, is_true
from dsh_web.harness.models import Adoption
from lives.importing.importer import Importer
from lives.models import LifeSettings
from senses.basics import paths
from senses.basics.catalogue import SENSES
from senses.models import Mind, SenseSettings
from senses.workspace.watching import adopt_workspace
from voice.models import VoiceSettings


def _set(model: type[Singleton], name: str, value: str) -> None:
    row = model.load()
    is_switch = isinstance(getattr(row, name), bool)
    setattr(row, name, is_true(value) if is_switch else value)
    row.full_clean()
    row.save()


def _disable(sense: str) -> None:
    SenseSettings.objects.update(disabled=sorted({*SenseSettings.load().disabled, sense}))


def _deepseek() -> Endpoint:
    fresh = Endpoint(name=DEEPSEEK.url, url=DEEPSEEK.url, profile="deepseek", model=DEEPSEEK.model)
    return Endpoint.objects.filter(url=DEEPSEEK.url).first() or fresh


def _key(key: str) -> None:
    """It was entered for DeepSeek, whichever endpoint serves the diary here."""
    endpoint = _deepseek()
    endpoint.key = key.strip()
    endpoint.full_clean()
    endpoint.save()


def _model(name: str) -> None:
    name = DEEPSEEK.retired.get(name, name)
    endpoint = _deepseek()
    present = target_or_none(Purpose.VOICE)
    if present and present.url != DEEPSEEK.url:
        raise Problem(_("The diary uses another endpoint here. Choose its model under Settings → Models."))
    if name != DEEPSEEK.model:
        if not from_endpoint(endpoint).key:
            raise Problem(
                _("DeepSeek has no key here yet. Add it under Settings → Models, and choose this model there.")
            )
        endpoint.save()
        ModelChoice(Purpose.VOICE, endpoint=endpoint, model=name[:200]).save()


#: In the order in which they are applied.
KEYS: dict[str, dict[str, Callable[[str], object]]] = {
    "sensorium": {"workspace": lambda folder: adopt_workspace(os.path.expanduser(folder))},
    "inner-voice": {
        "enabled": partial(_set, VoiceSettings, "enabled"),
        "minChars": partial(_set, VoiceSettings, "min_chars"),
        "maxChars": partial(_set, VoiceSettings, "max_chars"),
        "label": partial(_set, VoiceSettings, "label"),
        "rewrite": partial(_set, VoiceSettings, "rewrite"),
        "rewritePrompt": partial(_set, VoiceSettings, "prompt"),
        "apiKey": _key,
        "model": _model,
    },
    "digital-life": {
        "provider": partial(_set, LifeSettings, "provider"),
        "maxBatchSize": partial(_set, LifeSettings, "max_batch_size"),
    },
}


def adopt_settings(found: Found, ledger: Ledger) -> None:
    for path, why in found.problems:
        ledger.skip(path, why)
    for plugin, config in found.config.items():
        _adopt_config(plugin, config, ledger)
    _adopt_disabled_senses(found, ledger)
    if ledger.dry:
        _plan_workspace(found.config["sensorium"].get("workspace"), ledger)
    _adopt_lives(found.config["digital-life"].get("records") or [], ledger)
    _adopt_other_profiles(found, ledger)


def _adopt_config(plugin: str, config: dict[str, Any], ledger: Ledger) -> None:
    unknown = config.keys() - KEYS[plugin].keys() - {"records"}
    for key in sorted(map(str, unknown)):
        ledger.skip(f"{plugin} {key}", _("There is no such setting here."))
    for key, apply in KEYS[plugin].items():
        if config.get(key) not in (None, ""):
            _take(ledger, f"{plugin} {key}", config[key], apply)


def _adopt_disabled_senses(found: Found, ledger: Ledger) -> None:
    disabled_rows = [row for row, disabled in found.users_rows.items() if disabled]
    for usual_row, sense in zip(PLUGINS["sensorium"], SENSES, strict=True):
        if any(_stands_for(row, usual_row) for row in disabled_rows):
            _take(ledger, usual_row, sense, _disable)


def _stands_for(row: str, usual_row: str) -> bool:
    """A user's id may have underscores, and may leave off the last words. The plugin's name alone is no sense's."""
    if "-" not in row:
        return False
    words = row.replace("_", "-").split("-")
    return usual_row.split("-")[: len(words)] == words


def _plan_workspace(folder: object, ledger: Ledger) -> None:
    """A dry run watches nothing, but must still count what the workspace would bring."""
    if not isinstance(folder, str):
        return
    workspace = paths.real(folder)
    if os.path.isdir(workspace) and not Mind.objects.watched().filter(workspace=workspace).exists():
        ledger.planned.append(Mind(workspace=workspace))


def _adopt_other_profiles(found: Found, ledger: Ledger) -> None:
    """There is room for every profile's lives and workspace, but for only one value of any other setting."""
    for profile, plugin, key, value in found.passed_over:
        if key == "records":
            _adopt_lives(value or [], ledger)
        elif key == "workspace":
            _take(ledger, f"{plugin} {key}", value, KEYS["sensorium"][key])
        else:
            ledger.skip(f"{profile}: {plugin} {key}", _("Another profile has another value, which was taken."))


def _take(ledger: Ledger, name: str, value: Any, apply: Callable[[str], object]) -> None:
    if isinstance(value, Script):
        ledger.skip(name, _("It is computed by !!js, which is never run. Enter it yourself in the settings."))
        return
    mark = digest(f"{name}={value}")
    try:
        with transaction.atomic():
            taken = Adoption.locked().settings_taken
            # A backup keeps the endpoint, but not its key.
            lost_key = apply is _key and Endpoint.objects.filter(url=DEEPSEEK.url, key="").exists()
            if mark not in taken or lost_key:
                if not isinstance(value, str):
                    raise Problem(_("It is not a single value."))
                apply(value)
                Adoption.objects.update(settings_taken=[*taken, mark])
                ledger.taken["settings"] += 1
            transaction.set_rollback(ledger.dry)
    except ValidationError as error:
        ledger.skip(name, " ".join(error.messages))
    except Problem as problem:
        ledger.skip(name, problem)


def _adopt_lives(records: Any, ledger: Ledger) -> None:
    if not isinstance(records, list):
        ledger.skip("digital-life records", _("`records` must be a list."))
        return
    for outcome in Importer(dry=ledger.dry).from_records("digital-life", records):
        ledger.taken["lives"] += outcome.state == "imported"
        if outcome.state in ("failed", "skipped"):
            ledger.skip(outcome.source, outcome.detail)
    for record in records:
        if isinstance(record, dict) and record.get("toolFilter"):
            ledger.skip(f"digital-life: {record.get('id')} toolFilter", _("A consulted life has no tools here."))
