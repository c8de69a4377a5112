import pytest

from lives.mentions import find_mentions
from tests.support import cases

LIVES = {"mentor": "创业导师", "mentor-2": "Second Mentor", "fish": "鱼"}
MORE = [("@Second Mentor, hi", ["mentor-2"]), ("```\n@fish\n``` @mentor。", ["mentor"]), ("@fish@mentor", ["fish"])]


@pytest.mark.parametrize(("text", "ids"), [(case["text"], case["mentions"]) for case in cases("mentions")] + MORE)
def test_mentions(text, ids):
    assert find_mentions(text, LIVES) == ids
