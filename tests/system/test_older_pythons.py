"""What the oldest supported Python gets wrong, whichever one runs the tests."""

import re

from tests.support import ROOT
from tests.system.names import PACKAGES

POSSESSIVE_GROUP = re.compile(r"\)(?:[*+?]|\{[\d,]+\})\+")


def test_no_pattern_repeats_a_group_possessively():
    """Before Python 3.11.5, and so on Debian 12, `(?:x)*+` can end in the wrong place. Write `(?>(?:x)*)` instead."""
    files = [path for package in PACKAGES for kind in ("py", "toml") for path in (ROOT / package).rglob(f"*.{kind}")]
    assert files
    assert [path for path in files if POSSESSIVE_GROUP.search(path.read_text("utf-8"))] == []
