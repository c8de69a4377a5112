"""Names that a release had, and where they are now. Each old name gives the same object as its new one."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

#: A module that moved whole.
MODULES = {
    "voice.redaction": "dsh_web.core.redaction",
}


class MovedModules:
    """An import hook. It imports nothing until an old name is asked for."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MODULES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MODULES[module.__name__])


sys.meta_path.insert(0, MovedModules())
