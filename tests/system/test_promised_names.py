"""Every public Python name of a release can still be imported, and called with the same arguments."""

import inspect
import json
from importlib import import_module
from operator import attrgetter

import pytest

from dsh_web import aliases
from dsh_web.celery import app
from dsh_web.core.task_names import Task
from tests.site.test_backup import RELEASES


def broken_promise(module, name, arguments):
    try:
        found = attrgetter(name)(import_module(module))
    except AttributeError:
        return "is gone"
    if not arguments:
        return None
    parameters = inspect.signature(found).parameters
    present = [each for each in parameters if each not in ("self", "cls")]
    if [each for each in present if each in arguments] != arguments:
        return f"takes {present}, not {arguments}"
    new = [parameters[each] for each in present if each not in arguments]
    needed = [each.name for each in new if each.default is each.empty and "VAR" not in each.kind.name]
    return f"now needs {needed}" if needed else None


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_the_names_of_a_release(release):
    broken = [
        f"{module}.{name} {why}"
        for module, names in json.loads((release / "names.json").read_bytes()).items()
        for name, arguments in names.items()
        if (why := broken_promise(module, name, arguments))
    ]
    assert not broken, "\n".join(broken)


def test_an_old_name_gives_the_same_object():
    for old, new in aliases.MODULES.items():
        assert import_module(old) is import_module(new)
    assert import_module("senses.sight").Sight is import_module("senses.history.snapshot").Snapshot


def test_each_task_is_registered_under_its_pinned_name():
    app.loader.import_default_modules()
    pinned = {name for constant, name in vars(Task).items() if constant.isupper()}
    assert {name for name in app.tasks if not name.startswith("celery.")} == pinned
    assert {"senses.tasks.settle_mind", "voice.tasks.rewrite_pending", "lives.chat.tasks.write_reply"} < pinned
