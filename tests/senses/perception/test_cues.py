import pytest

from senses.perception.own_phrases import default_praise, default_rebuke, find_cue
from tests.support import cases

MORE = [
    ("THANK YOU so much!!", "praise"),
    ("谢谢你 接着写测试", "praise"),
    ("Nice, that works.", "praise"),
    ("you broke the build", "rebuke"),
    ("还是不对。", "rebuke"),
    ("Add a retry here, thanks", None),
    ("is that wrong?", None),
    ("不用了，谢谢", None),
    ("> That's wrong again.\nWho wrote that?", None),
    ("Thanks. You broke the build.", None),
    ("", None),
]


@pytest.mark.parametrize(("text", "cue"), [(case["text"], case["cue"]) for case in cases("cues")] + MORE)
def test_cue(text, cue):
    assert find_cue(text, default_praise(), default_rebuke()) == (cue or "")


def test_a_users_phrase_is_text_and_not_a_pattern():
    assert find_cue("top (marks)", "top (marks)\n[", "") == "praise"
    assert find_cue("anything", "*\n.*", "") == ""
