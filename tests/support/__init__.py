import json
import os
import shutil
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
DATA = ROOT / "tests" / "data"


def cases(name):
    return json.loads((DATA / "text" / f"{name}.json").read_text("utf-8"))["cases"]


def json_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def need(*names, path=None):
    """The first of these programs that is installed. Without one the test skips, or under CI fails."""
    for name in names:
        if found := shutil.which(name) or shutil.which(name, path=path):
            return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not installed")


def eventually(look, seconds=60):
    """What `look` returns once it is true. The wait is long only so that a busy machine cannot fail a test."""
    began = time.monotonic()
    while not (found := look()):
        waited = time.monotonic() - began
        assert waited < seconds, f"still {found!r}"
        time.sleep(min(0.02 + waited / 20, 0.5))  # in a long wait, looking often would slow what is waited for
    return found
