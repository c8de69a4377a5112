import pytest
from django.urls import reverse

from dsh_web.core.llm.targets import target_for
from voice.forms import VoiceSettingsForm
from voice.models import VoiceSettings

PAGE = "/settings/voice/"


@pytest.fixture
def days(model, clock, api, think):
    model.script = ["时区错了", "（无）"]
    api.send("rebuke", at="2026-11-01T08:59:00Z")
    api.send("rebuke", at="2026-11-01T08:59:00Z")
    for day in (1, 3, 5, 7):
        think(f"Day {day}.", at=f"2026-11-0{day}T09:00:00Z")


@pytest.fixture
def typed(db):
    return {
        field.name: field.value()
        for field in VoiceSettingsForm(instance=VoiceSettings.load())
        if field.value() is not None
    }


def test_search_filters_and_moving_between_days(user, days):
    found = user.get(PAGE, {"q": "时区"}).text
    assert ("Day 1." in found, "Day 3." in found, ">tense<" in found) == (True, False, True)
    assert "Day 3." not in user.get(PAGE, {"hide_silent": "on"}).text
    day = user.get(PAGE, {"day": "2026-11-03", "mind": "project"}).text
    assert ("day=2026-11-01" in day, "day=2026-11-05" in day, "Day 5." in day) == (True, True, False)
    assert user.get(PAGE, {"day": "soon", "page": "x"}).status_code == 200


def test_export(user, days):
    assert (
        user.get(f"{PAGE}export.md", {"q": "时区"}).text
        == "## 2026-11-01\n\n- 09:00\n  inner voice：时区错了\n  raw: Day 1.\n"
    )
    assert [entry["state"] for entry in user.get(f"{PAGE}export.json").json()][:2] == ["rewritten", "silent"]


def test_the_routes(api, user, days):
    assert api.get("/voice", limit=1, offset=1)["entries"][0]["raw"] == "Day 5."
    assert api.get("/voice", day="2026-11-03", mind="default")["total"] == 1
    answer = api.client.get("/dsh-inner-voice-api").json()
    assert answer == user.get("/dsh-inner-voice-api").json()
    assert [day["date"] for day in answer["days"]] == ["2026-11-07", "2026-11-05", "2026-11-03"]
    assert answer["days"][2]["entries"] == [{"time": "09:00", "line": None, "raw": "Day 3."}]


def test_a_prompt_is_tried_saved_and_reset(model, user, typed):
    assert (
        "Fine." in user.post(f"{PAGE}settings/try/", typed | {"prompt": "Be a moth in {limit}.", "sample": "Hm."}).text
    )
    assert model.requests[0]["messages"][0]["content"] == "Be a moth in 20."
    assert VoiceSettings.load().prompt == ""
    user.post(f"{PAGE}settings/", typed | {"prompt": "Be a moth."})
    assert VoiceSettings.load().prompt == "Be a moth."
    user.post(f"{PAGE}settings/", typed | {"prompt": typed["prompt"].replace("\n", "\r\n")})
    assert VoiceSettings.load().prompt == ""


def test_a_key_typed_here_sets_up_deepseek(user, typed):
    user.post(f"{PAGE}settings/", typed | {"key": "sk-typed"})
    target = target_for("voice")
    assert (target.url, target.model, target.key) == ("https://api.deepseek.com", "deepseek-flash", "sk-typed")


def test_deleting_a_day_of_one_mind_leaves_the_others(user, api, day_file, think):
    api.post("/minds", slug="other")
    think("Theirs.", mind="other")
    think("Ours.")
    action = "/settings/voice/days/2026-11-10/?mind=other"
    assert action in user.get(PAGE, {"mind": "other"}).text
    user.post(action, {"delete": ""})
    assert day_file.read_text() == "- 12:00\n  raw: Ours.\n"


def test_a_trial_uses_the_key_as_typed(model, user, typed):
    user.post(reverse("voice-try"), typed | {"key": "typed-key", "sample": "Why?"})
    assert model.keys == ["Bearer typed-key"]


def test_a_paused_mind_keeps_no_diary(mind, think):
    mind.paused = True
    mind.save()
    assert think() is None


def test_the_page_deletes_an_entry_and_a_day_at_their_own_addresses(user, day_file, think):
    first = think("First.")
    think("Second.")
    delete_entry = f"{PAGE}entries/{first['id']}/delete/"
    delete_day = f"{PAGE}days/2026-11-10/delete/"
    assert f'formaction="{delete_entry}"' in user.get(PAGE).text
    assert f'formaction="{delete_day}?q=Second"' in user.get(PAGE, {"q": "Second"}).text
    user.post(delete_entry)
    user.post(f"{delete_day}?q=nothing")
    assert day_file.read_text() == "- 12:00\n  raw: Second.\n"
    user.post(delete_day)
    assert not day_file.exists()
