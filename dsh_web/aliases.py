"""Names that a release had, and where they are now. Each old name gives the same object as its new one."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

#: Modules that have moved.
MODULES = {
    "dsh_web.harness.backup": "dsh_web.site.backup",
    "dsh_web.harness.example": "dsh_web.site.example",
    "dsh_web.harness.health": "dsh_web.site.health",
    "dsh_web.harness.management.commands.backup": "dsh_web.site.management.commands.backup",
    "dsh_web.harness.management.commands.restore": "dsh_web.site.management.commands.restore",
    "dsh_web.harness.management.commands.runserver": "dsh_web.site.management.commands.runserver",
    "dsh_web.harness.management.commands.serve": "dsh_web.site.management.commands.serve",
    "dsh_web.harness.management.commands.status": "dsh_web.site.management.commands.status",
    "dsh_web.harness.server": "dsh_web.site.server",
    "dsh_web.harness.templatetags": "dsh_web.site.templatetags",
    "dsh_web.harness.templatetags.harness": "dsh_web.site.templatetags.site",
    "dsh_web.harness.views.home": "dsh_web.site.home",
    "senses.cards": "senses.pages.cards",
    "senses.catalogue": "senses.basics.catalogue",
    "senses.charts": "senses.pages.charts",
    "senses.cues": "senses.perception.own_phrases",
    "senses.gist": "senses.wording.summary",
    "senses.log": "senses.history.log",
    "senses.loops": "senses.history.loops",
    "senses.messages": "senses.history.messages",
    "senses.minds": "senses.history.minds",
    "senses.mirror": "senses.workspace.state_files",
    "senses.note": "senses.wording.note",
    "senses.paths": "senses.basics.paths",
    "senses.phrases": "senses.wording.vocabulary",
    "senses.preview": "senses.pages.preview",
    "senses.pulse": "senses.workspace.pulse",
    "senses.readings": "senses.wording.readings",
    "senses.replay": "senses.history.replay",
    "senses.scan": "senses.workspace.scan",
    "senses.scenarios": "senses.history.scenarios",
    "senses.sentences": "senses.wording.sentences",
    "senses.settling": "senses.history.settling",
    "senses.sight": "senses.history.snapshot",
    "senses.simulation": "senses.wording.simulation",
    "senses.temperament_files": "senses.wording.temperament_files",
    "senses.timeline": "senses.pages.timeline",
    "senses.validators": "senses.basics.validators",
    "senses.views": "senses.pages",
    "senses.views.mind": "senses.pages.mind",
    "senses.views.settings": "senses.pages.settings",
    "senses.views.temperaments": "senses.pages.temperaments",
    "senses.warnings": "senses.workspace.warnings",
    "senses.why": "senses.wording.causes",
    "senses.workspaces": "senses.workspace.watching",
    "voice.redaction": "dsh_web.core.redaction",
}
#: By a module's present name: what it used to hold.
NAMES = {
    "dsh_web.core.llm.transport": {"Patience": "dsh_web.core.llm.transport:Deadline"},
    "lives.chat.files": {"Shelf": "lives.chat.files:ReadableFiles"},
    "lives.forms": {"cleaned": "dsh_web.core.forms:cleaned"},
    "senses.forms": {"cleaned": "dsh_web.core.forms:cleaned"},
    "senses.history.snapshot": {"Sight": "senses.history.snapshot:Snapshot"},
}


class OldNames:
    """An import hook. It imports nothing until an old name is asked for."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name in MODULES:
            return ModuleSpec(name, Moved())
        if name in NAMES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = WithOldNames(name, spec.origin)
            return spec
        return None


class Moved(Loader):
    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MODULES[module.__name__])


class WithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = partial(_old_name, module.__name__)
        super().exec_module(module)


def _old_name(module: str, name: str) -> Any:
    if name not in NAMES[module]:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return resolve_name(NAMES[module][name])


sys.meta_path.insert(0, OldNames())
