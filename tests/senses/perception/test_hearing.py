import pytest
from hypothesis import given
from hypothesis import strategies as st

from senses.models import SenseSettings, Stimulus
from senses.perception.hearing import hear
from senses.perception.languages import languages
from senses.wording.work import CUES
from tests.support import cases

EXAMPLES = [(kind, text) for kind, texts in cases("hearing").items() for text in texts]
TRACEBACK = (
    "Traceback (most recent call last):\n  File \"shop.py\", line 3, in <module>\n    total()\nKeyError: 'price'\n"
)


@pytest.mark.parametrize(("kind", "text"), EXAMPLES)
def test_the_examples_of_each_kind(kind, text):
    heard = hear(text)
    assert heard.kind == kind
    assert bool(heard.because) == (heard.strength > 0) == (kind != "plain")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (TRACEBACK, "trouble"),
        (f"still the same\n{TRACEBACK}", "setback"),
        (f"{TRACEBACK}\nstill the same", "setback"),
        ("Add this:\n```js\n// this is wrong, you idiot\nthanks()\n```", "plain"),
        ("> still broken\nTranslate that line into French", "plain"),
        ("<system-reminder>That's wrong.</system-reminder>add a footer", "plain"),
        ("if it still fails, add a retry", "plain"),
        ("we still need a README", "plain"),
        ("还是用 Vue 吧", "plain"),
        ("还是 404", "setback"),
        ("還是不行", "setback"),
        ("ＳＴＩＬＬ ＢＲＯＫＥＮ", "setback"),
        ("it still doesn’t work", "setback"),
        ("没有报错了", "confirmed"),
    ],
)
def test_only_the_persons_own_words_are_a_verdict(text, kind):
    assert hear(text).kind == kind


def test_with_two_verdicts_the_complaint_wins_at_a_lower_strength():
    mixed, alone = hear("that works, but the menu still doesn't open"), hear("the menu still doesn't open")
    assert mixed.kind == alone.kind == "setback"
    assert mixed.strength < alone.strength


def test_a_verdict_is_heard_at_either_end_of_a_huge_paste():
    paste = "2026-01-01 12:00:00 INFO request served\n" * 3000
    assert [hear(text).kind for text in (paste, f"still broken\n{paste}", f"{paste}still broken")] == [
        "plain",
        "setback",
        "setback",
    ]


@given(st.text(st.sampled_from(list("still no 还是不行?!.,`>\"'\n 𝒳İ\x00")), max_size=300))
def test_any_text_has_a_strength_within_bounds(text):
    assert 0 <= hear(text).strength <= 1


def test_every_cue_has_words_for_the_pages():
    names = {cue.name for language in languages() for cue in language.cues if cue.kind != "plain"}
    assert names - CUES.keys() == set()


def test_the_route_stores_nothing_and_has_a_limit(api):
    before = Stimulus.objects.count()
    heard = api.post("/hear", texts=["still blank", ""])["heard"]
    assert [(each["kind"], each["because"][:1]) for each in heard] == [("setback", ["still_broken"]), ("plain", [])]
    assert Stimulus.objects.count() == before
    assert "1,000" in api.refusal("/hear", 413, texts=["ok"] * 1001)


def test_the_users_own_phrases_win(api):
    SenseSettings(praise="still blank").save()
    assert api.post("/hear", texts=["still blank"])["heard"] == [
        {"kind": "praise", "strength": 1.0, "because": ["own_phrase"]}
    ]


def test_a_sentence_is_tried_with_phrases_that_are_not_saved_yet(user):
    assert "you said it was still broken" in user.post("/settings/senses/hear/", {"sentence": "still blank"}).text
    assert "Heard as a rebuke" in user.post("/settings/senses/hear/", {"sentence": "meh", "rebuke": "meh"}).text


def test_a_correction_equals_having_heard_that(clock, api, user):
    api.send("message", text="add a footer")
    plain = api.reading("affect_core")
    url = f"/senses/default/log/{Stimulus.objects.get(kind='message').pk}/correct/"
    user.post(url, {"kind": "rebuke"})
    assert api.reading("affect_core")["valence"] < -0.1
    user.post(url, {"kind": "sarcasm"})
    assert Stimulus.objects.get(kind="message").detail == "rebuke"
    user.post(url, {"kind": "plain"})
    assert api.reading("affect_core") == plain
