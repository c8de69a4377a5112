"""What is deleted or edited is gone from every file, and nothing else is."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone

from dsh_web.core.models import Preferences
from dsh_web.harness import tasks as harness_tasks
from tests.support.model import Refuse
from voice import day_files, layout, tasks
from voice.models import Entry, RewriteState, VoiceSettings

PLUGINS = "- 09:00\n  小鱼：唉，又来了\n  raw: 这个测试又失败了，我得重新看一遍日志。\n"


@pytest.fixture
def think(clock, api):
    VoiceSettings(min_chars=1).save()

    def think(text):
        api.send("reasoning", text=text)
        tasks.write_day_files()
        return Entry.objects.get(raw=text)

    return think


@pytest.fixture
def file(settings):
    (settings.DSH_HOME / "inner-voice").mkdir()
    return settings.DSH_HOME / "inner-voice" / "2026-11-10.md"


def on_disk(settings):
    return "".join(path.read_text("utf-8") for path in settings.DSH_HOME.rglob("*.md"))


def test_an_entry_that_was_edited_in_its_file_is_deleted_there_and_in_the_copies(think, file, user, command, settings):
    entry = think("The private plan is going badly.")
    file.write_text("My own note\n" + file.read_text().replace("badly", "well"))
    think("Another thought.")
    user.post(f"/settings/voice/entries/{entry.pk}/", {"delete": ""})
    command("adopt")
    assert ("private plan" in on_disk(settings), "My own note" in file.read_text()) == (False, True)
    assert [each.raw for each in Entry.objects.all()] == ["Another thought."]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("gbk", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_an_adopted_entry_is_read_and_edited_in_its_file(think, file, user, command, encoding, newline):
    file.write_bytes(PLUGINS.replace("\n", newline).encode(encoding))
    command("adopt")
    entry = Entry.objects.get(line="唉，又来了")
    user.post(f"/admin/voice/entry/{entry.pk}/change/", {"raw": "改过了。", "line": "好了"})
    tasks.write_day_files()
    assert file.read_text("utf-8") == "- 09:00\n  inner voice：好了\n  raw: 改过了。\n"


def test_deleting_a_day_under_a_search_deletes_what_was_found(think, user):
    for text in ("Éclairs, again.", "More éclairs.", "Tests."):
        think(text)
    assert "Delete 2 entries of this day" in user.get("/settings/voice/", {"q": "éclairs"}).text
    user.post("/settings/voice/days/2026-11-10/?q=éclairs", {"delete": ""})
    assert [each.raw for each in Entry.objects.all()] == ["Tests."]


@pytest.mark.parametrize(("query", "status"), [({"mind": "typo"}, 404), ({"day": "soon"}, 400)])
def test_a_filter_that_cannot_be_read_gives_nothing(think, user, query, status):
    think("A private thought.")
    for url in ("/settings/voice/export.md", "/settings/voice/export.json"):
        answer = user.get(url, query)
        assert (answer.status_code, "private" in answer.text) == (status, False)
        assert ("Not found" in answer.text) == (status == 404)


def test_a_new_entry_is_all_that_is_rendered(clock, think, file, monkeypatch):
    for number in range(5):
        think(f"Thought {number}.")
        clock.shift(60)
    rendered = []
    render = layout.render
    monkeypatch.setattr(layout, "render", lambda *parts: rendered.append(parts[-1]) or render(*parts))
    think("The last.")
    assert rendered == ["The last."]
    appended = file.read_text()
    day_files.mark_stale([timezone.localdate()])
    tasks.write_day_files()
    assert (file.read_text(), appended.count("raw:")) == (appended, 6)


def test_old_entries_are_forgotten_only_on_request(clock, think, file):
    think("Long ago.")
    clock.shift(timedelta(days=31))
    think("Today.")
    harness_tasks.forget()
    assert Entry.objects.count() == 2
    VoiceSettings.objects.update(keep_days=30)
    harness_tasks.forget()
    tasks.write_day_files()
    assert ([each.raw for each in Entry.objects.all()], file.exists()) == (["Today."], False)


def test_refused_calls_do_not_use_up_the_cap(model, think):
    VoiceSettings.objects.update(daily_cap=1)
    model.script = [Refuse(400), "Hm."]
    think("First.")
    think("Second.")
    tasks.sweep()
    assert (Entry.objects.get(raw="Second.").line, RewriteState.load().count) == ("Hm.", 1)


def test_the_default_label_follows_the_language(db):
    VoiceSettings.load()
    Preferences(language="zh-hans").save()
    assert VoiceSettings.load().label == "内心独白"
    VoiceSettings.objects.update(label="Mine")
    Preferences(language="en").save()
    assert VoiceSettings.load().label == "Mine"


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [("zh-hans", "inner voice", "内心独白"), ("zh-hans", "小鱼", "小鱼"), ("en", "inner voice", "inner voice")],
)
def test_an_upgrade_translates_the_default_label(db, language, before, after):
    Preferences(language=language).save()
    VoiceSettings.load()
    VoiceSettings.objects.update(label=before)
    import_module("voice.migrations.0005_chinese_label").translate_default_label(apps, None)
    assert VoiceSettings.load().label == after
