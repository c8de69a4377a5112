import pytest

from dsh_web.core.models import DailyUsage, Preferences
from tests.support import eventually
from tests.support.model import Refuse, Say, hang
from tests.voice.conftest import FILLER
from voice import tasks
from voice.models import Entry, VoiceSettings

PAGE = "/settings/voice/"


def test_an_entry_is_redacted_rewritten_once_and_forgotten(model, day_file, think):
    model.script = ["“又红了。”"]
    entry = think("It is red, with password=hunter22 set." + " x" * 1000)
    tasks.sweep()
    [request] = model.requests
    assert (entry["state"], entry["line"]) == ("rewritten", "又红了。")
    assert day_file.read_text() == "- 12:00\n  inner voice：又红了。\n  raw: It is red, with password=[redacted] set.\n"
    assert (len(request["messages"][1]["content"]), "hunter22" in str(request)) == (1200, False)
    assert (Entry.objects.get().reasoning, DailyUsage.objects.get().input_tokens) == ("", 11)


def test_the_prompt_follows_the_saved_language(model, think):
    Preferences(language="zh-hans").save()
    think()
    assert "20 个字" in model.requests[0]["messages"][0]["content"]


@pytest.mark.parametrize(
    ("reply", "state"), [("（无）", "silent"), ("", "failed"), (Say("又", finish="length"), "failed")]
)
def test_entries_with_no_line(model, day_file, think, reply, state):
    model.script = [reply]
    assert think().items() >= {"state": state, "line": None}.items()
    assert day_file.read_text() == "- 12:00\n  raw: The build is red again.\n"


def test_with_no_model_the_archive_works_and_can_be_rewritten_later(clock, user, think, request):
    assert think()["state"] == "archived"
    assert "Add a model" in user.get(PAGE).text
    model = request.getfixturevalue("model")
    user.post(f"{PAGE}days/2026-11-10/")
    tasks.sweep()
    assert model.requests[0]["messages"][1]["content"] == "The build is red again."


def test_the_switches_take_effect_at_once(model, think):
    VoiceSettings(enabled=False).save()
    assert think() is None
    VoiceSettings(rewrite=False, max_chars=10).save()
    assert think().items() >= {"state": "archived", "raw": "The build…"}.items()
    assert model.requests == []


def test_a_transient_failure_backs_off_then_fails_then_is_retried_by_hand(model, clock, user, think):
    model.default = Refuse(503)
    entry = think()
    for seconds, tries, state in [(5, 1, "pending"), (6, 2, "pending"), (61, 3, "pending"), (301, 4, "failed")]:
        clock.shift(seconds)
        tasks.sweep()
        assert (Entry.objects.get().attempts, Entry.objects.get().state) == (tries, state)
    model.default = "好了"
    user.post(f"{PAGE}entries/{entry['id']}/")
    tasks.sweep()
    assert Entry.objects.get().line == "好了"


def test_failed_reasoning_is_kept_for_seven_days(model, clock, think):
    model.default = ""
    think()
    assert Entry.objects.get().reasoning
    clock.shift(7 * 86_400 + 1)
    tasks.sweep()
    assert not Entry.objects.get().reasoning


def test_a_bad_key_pauses_until_it_changes(model, user, think, monkeypatch):
    model.script = [Refuse(401)]
    assert [think()["state"], think()["state"], len(model.requests)] == ["pending", "pending", 1]
    assert "Rewriting is paused" in user.get(PAGE).text
    monkeypatch.setenv("DSH_WEB_MODEL_KEY", "sk-new")
    tasks.sweep()
    assert Entry.objects.filter(state="rewritten").count() == 2


def test_the_daily_cap(model, clock, user, think):
    VoiceSettings(daily_cap=1).save()
    assert [think()["state"], think()["state"]] == ["rewritten", "archived"]
    assert "cap of 1" in user.get(PAGE).text
    clock.shift(86_400)
    assert think()["state"] == "rewritten"


def test_a_kill_in_mid_rewrite_loses_and_doubles_nothing(model, app):
    model.default = hang()
    app.env["DSH_WEB_PULSE_SECONDS"] = "0.3"
    app.start()
    for number in range(5):
        app.send("reasoning", text=f"Thought {number}.{FILLER}")
    eventually(lambda: len(model.requests) == 2)
    (app.workspace / "a").touch()
    eventually(lambda: app.reading("workspace_pulse")["activity_level"])
    assert len(model.requests) == 2
    app.kill()
    model.default = "好"
    app.start()

    def text():
        return "".join(path.read_text() for path in (app.home / "inner-voice").glob("*.md"))

    eventually(lambda: text().count("：好") == 5)
    assert [text().count(f"Thought {number}.") for number in range(5)] == [1] * 5
    assert app.get("/voice")["total"] == 5
