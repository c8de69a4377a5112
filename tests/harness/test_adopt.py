import json
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest
import zstandard

from dsh_web.core.models import Endpoint
from dsh_web.harness import catching_up, tasks
from dsh_web.harness.models import Adoption
from lives.models import Life, LifeSettings
from senses.history.minds import reset_mind
from senses.models import Mind, OpenLoop, SenseSettings, Stimulus
from senses.workspace import state_files
from tests.harness.test_dsh_reader import counted, demo
from tests.support import DATA
from voice import tasks as voice_tasks
from voice.models import Entry, VoiceSettings

LONG = "A thought that is long enough. " * 8


def install_plugins(dsh_home, workspace):
    shutil.copytree(DATA / "plugins", dsh_home, dirs_exist_ok=True, ignore=shutil.ignore_patterns("sensory"))
    shutil.copytree(DATA / "plugins" / "sensory", workspace / ".dsh" / "sensory", dirs_exist_ok=True)
    patch = dsh_home / "profiles" / "web" / "cordis.patch.yml"
    patch.write_text(patch.read_text("utf-8").replace("/home/user/project", str(workspace)), "utf-8")


def write_session(dsh_home, header, events, name="session.v4.jsonl.zstd"):
    path = dsh_home / "sessions" / "--lossy--" / header["id"] / name
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [json.dumps(line).encode() + b"\n" for line in (header, *events)]
    path.write_bytes(b"".join(map(zstandard.compress, lines) if name.endswith("zstd") else lines))
    return path


def thought(at, key):
    message = {"id": key, "content": [{"type": "reasoning", "text": LONG}]}
    return {
        "type": "assistant/message",
        "time": datetime.fromisoformat(at).timestamp() * 1000,
        "data": {"message": message},
    }


@pytest.fixture(autouse=True)
def today(time_machine):
    time_machine.move_to("2026-12-26T12:00:00+00:00", tick=True)


@pytest.fixture
def plugins(db, settings, workspace):
    install_plugins(settings.DSH_HOME, workspace)
    return settings.DSH_HOME


@pytest.fixture
def session(workspace):
    header, *events = demo()
    return header | {"cwd": str(workspace)}, events


def totals():
    loops = [OpenLoop.objects.filter(resolved_at__isnull=is_open).count() for is_open in (True, False)]
    return (*loops, Entry.objects.count(), Life.objects.count())


def files(*folders):
    return {
        path: path.read_bytes()
        for folder in folders
        for path in folder.rglob("*")
        if path.is_file() and "dsh-web" not in path.parts
    }


def test_everything_is_taken_once_and_no_original_changes(command, plugins, workspace):
    before = files(plugins, workspace)
    dry = command("adopt", "--dry-run")
    assert (totals(), VoiceSettings.load().label) == ((0, 0, 0, 0), "inner voice")
    said = command("adopt")
    assert dry.splitlines()[1:9] == said.splitlines()[1:9]
    assert totals() == (4, 2, 11, 3)
    assert (SenseSettings.load().disabled, VoiceSettings.load().label, VoiceSettings.load().min_chars) == (
        ["face"],
        "小鱼",
        80,
    )
    assert (LifeSettings.load().max_batch_size, counted()["message"]) == (2, 72)
    assert SenseSettings.load().default_mind.workspace == str(workspace)
    assert "inner-voice apiKey: It is computed by !!js" in said
    stimuli = Stimulus.objects.count()
    VoiceSettings.objects.update(label="mine")
    assert all(line.endswith(": 0") for line in command("adopt").splitlines()[1:9])
    voice_tasks.sweep()
    assert (totals(), Stimulus.objects.count(), VoiceSettings.load().label) == ((4, 2, 11, 3), stimuli, "mine")
    assert files(plugins, workspace).items() >= before.items()


def test_loops_keep_their_ages_even_after_their_file_was_replaced(command, plugins, api, mind):
    state_files.mirror(mind)
    command("adopt")
    reading = api.reading("unresolved_weight", at="2026-11-04T11:00:01.500Z")
    assert (reading["count"], reading["resolved_count"]) == (4, 2)
    assert (reading["total_weight"], reading["oldest_age_days"]) == pytest.approx((1.18, 1.98), abs=0.02)
    assert [entry["line"] for entry in api.get("/voice", day="2026-11-02")["entries"]] == [
        *("Late, but nearly there.", None, "I would rather fix this properly.", None),
        *("总算找到了。", "这个测试又红了，有点烦。"),
    ]


def test_files_as_windows_saves_them(command, plugins, workspace):
    for path, data in files(plugins, workspace).items():
        path.write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    assert "damaged" not in command("adopt")
    assert (totals(), counted()["message"]) == ((4, 2, 11, 3), 72)


def test_damage_is_reported_and_the_rest_is_taken(command, plugins, workspace, session):
    loops, dialogue = (workspace / ".dsh" / "sensory" / name for name in ("unresolved_weight.json", "dialogue.jsonl"))
    loops.write_bytes(loops.read_bytes()[:-200])
    dialogue.write_bytes(b'{"t":17936\n{"t":"x\n' + dialogue.read_bytes())
    day = plugins / "inner-voice" / "2026-11-02.md"
    day.write_text("# My notes\n" + day.read_text("utf-8"), "utf-8")
    log = write_session(plugins, *session)
    log.write_bytes(log.read_bytes()[:-2000])
    said = command("adopt")
    assert all(f"{path}: It is cut off" in said for path in (loops, dialogue, log))
    assert f"{day}: Lines that belong to no entry" in said
    assert (totals(), counted()["message"]) == ((4, 2, 12, 3), 77)


def test_a_session_that_was_live_and_its_fork_count_once(command, settings, api, session):
    header, events = session
    api.post("/harness/dsh/events", header=header, events=events)
    live = counted()
    write_session(settings.DSH_HOME, header, events)
    write_session(
        settings.DSH_HOME, header, [events[8] | {"data": events[8]["data"] | {"id": "stale"}}], "session.jsonl"
    )
    seed, own = (
        {"type": "session/end-seed", "data": {"inherited": True}},
        events[-1] | {"data": {"turn": 7, "reason": {"kind": "completed"}}},
    )
    write_session(
        settings.DSH_HOME, header | {"id": "fork", "isSeeded": True}, [*events, seed, own], "session.v4.jsonl"
    )
    write_session(settings.DSH_HOME, header | {"id": "far", "cwd": "/elsewhere"}, [])
    assert "/elsewhere" in command("adopt")
    assert counted() - live == {"turn_done": 1}


def test_logs_win_over_dialogue_and_day_files_over_logs(model, command, plugins, workspace, session):
    header, events = session
    at = events[8]["time"]
    lines = [
        {"t": at - 60_000, "session": header["id"], "mine": True},
        {"t": at - 4000, "session": None},
        {"t": at - 6000},
    ]
    (workspace / ".dsh" / "sensory" / "dialogue.jsonl").write_text("\n".join(map(json.dumps, lines)))
    write_session(
        plugins, header, [thought("2026-11-02T09:14:30Z", "a"), thought("2026-11-02T09:15:30Z", "b"), *events]
    )
    command("adopt", "--switch")
    voice_tasks.sweep()
    assert (counted()["message"], Entry.objects.count()) == (6, 13)
    assert not Entry.objects.filter(event_id="dsh:a").exists()
    assert (Entry.objects.get(event_id="dsh:b").state, model.requests) == ("archived", [])


def test_until_the_switch_the_old_plugin_keeps_its_files_and_its_rewrites(model, command, plugins, api):
    tasks.sweep()
    api.post("/harness/dsh/events", header={"id": "s"}, events=[thought("2026-12-26T10:00:10Z", "a")])
    voice_tasks.sweep()
    today = plugins / "inner-voice" / "2026-12-26.md"
    assert (today.exists(), model.requests) == (False, [])
    today.write_text(theirs := "- 10:00\n  小鱼：嗯。\n  raw: A thought that is long enough.\n", "utf-8")
    command("adopt", "--switch")
    api.post("/harness/dsh/events", header={"id": "s"}, events=[thought("2026-12-26T11:00:10Z", "b")])
    voice_tasks.sweep()
    voice_tasks.sweep()
    command("adopt")
    assert [entry["line"] for entry in api.get("/voice", day="2026-12-26")["entries"]] == ["Fine.", "嗯。"]
    assert today.read_text("utf-8") == theirs + "- 11:00\n  小鱼：Fine.\n  raw: A thought that is long enough.\n"
    assert SenseSettings.load().disabled == ["face"]


def test_the_real_harness_sees_the_switch_and_the_way_back(command, plugins, monkeypatch):
    monkeypatch.setenv("DSH_TELEMETRY_DISABLED", "1")
    dump = [Path(sys.executable).with_name("dsh"), "--profile", "sdk-minimal", "--dump-config"]
    subprocess.run(dump, check=True, capture_output=True)
    (plugins / "profiles" / "sdk-minimal" / "cordis.patch.yml").write_text(
        "- insert: [{id: my-voice, name: dsh-inner-voice}]"
    )
    (plugins / "cordis.patch.yml").write_text(mine := "# mine\n- {id: timer, disabled: false}\n")
    assert "--switch-back" in command("adopt", "--switch")
    assert "id: my-voice\n  name: dsh-inner-voice\n  disabled: true" in subprocess.check_output(dump, text=True)
    command("adopt", "--switch-back")
    assert (plugins / "cordis.patch.yml").read_text() == mine


def test_deleting_an_adopted_entry_keeps_a_copy_of_the_rest_of_its_file(command, plugins, user, settings):
    command("adopt", "--switch")
    day = plugins / "inner-voice" / "2026-11-02.md"
    before = day.read_text("utf-8")
    user.post(f"/settings/voice/entries/{Entry.objects.get(raw='Plan for the upload queue').pk}/", {"delete": ""})
    command("adopt")
    assert day.read_text("utf-8") == before.replace("- 11:03\n  raw: Plan for the upload queue\n", "")
    assert [copy.read_text("utf-8") for copy in settings.DATA_DIR.glob("set-aside/inner-voice/*")] == [
        day.read_text("utf-8")
    ]
    assert Entry.objects.count() == 10


def test_a_literal_key_is_kept_for_deepseek_alone_and_never_printed(model, command, plugins):
    (plugins / "settings.yaml").write_text("inner-voice: {apiKey: sk-literal, maxChars: many}")
    said = command("adopt")
    assert ("sk-literal" in said, "maxChars" in said) == (False, True)
    assert list(Endpoint.objects.values_list("url", "key")) == [("https://api.deepseek.com", "sk-literal")]


def test_a_key_that_a_restore_left_out_is_taken_again(command, plugins):
    (plugins / "settings.yaml").write_text("inner-voice: {apiKey: sk-literal}")
    command("adopt")
    Endpoint.objects.update(key="")
    command("adopt")
    assert Endpoint.objects.get().key == "sk-literal"


def test_the_diary_entries_that_logs_give_are_counted(command, settings, mind, session):
    header, events = session
    write_session(settings.DSH_HOME, header, [thought("2026-11-02T09:14:30Z", "a"), *events])
    said = command("adopt")
    assert Entry.objects.count() == 1
    assert "Diary entries: 1\n" in said


def test_the_page_offers_it_and_a_worker_does_it(plugins, user):
    assert "Move in" in user.get("/").text
    assert "<progress" in user.post("/settings/connections/plugins/", follow=True).text
    tasks.adopt()
    assert "Switch from the old plugins" in user.get("/settings/connections/plugins/").text
    assert totals() == (4, 2, 11, 3)


def test_only_the_entry_with_the_same_text_is_a_twin(command, plugins, api):
    tasks.sweep()
    api.post("/harness/dsh/events", header={"id": "s"}, events=[thought("2026-12-26T10:00:10Z", "a")])
    (plugins / "inner-voice" / "2026-12-26.md").write_text(
        "- 10:00\n  x: One.\n  raw: Something else.\n- 10:00\n  x: Two.\n  raw: A **thought** that is long enough.\n"
    )
    command("adopt")
    assert {entry["line"]: entry["raw"] for entry in api.get("/voice", day="2026-12-26")["entries"]} == {
        "One.": "Something else.",
        "Two.": "A thought that is long enough.",
    }


def test_every_profile_brings_its_workspace_and_its_lives(command, settings, home):
    for size, name in enumerate("ab", 4):
        (home / name).mkdir()
        life = {"id": name, "name": name, "category": "science", "persona": "You are."}
        rows = [
            {"id": "sensorium-body", "config": {"workspace": str(home / name)}},
            {"id": "digital-life", "config": {"records": [life], "maxBatchSize": size}},
        ]
        (profile := settings.DSH_HOME / "profiles" / name).mkdir(parents=True)
        (profile / "cordis.patch.yml").write_text(json.dumps(rows))
    assert "a: digital-life maxBatchSize" in command("adopt")
    assert {mind.slug for mind in Mind.objects.watched()} == {life.id for life in Life.objects.all()} == {"a", "b"}


def test_run_from_the_home_folder_it_lists_the_projects_below(command, settings, home, session):
    write_session(settings.DSH_HOME, session[0] | {"cwd": str(home / "project")}, session[1])
    assert str(home / "project") in command("adopt")
    assert counted() == {}


def test_our_switch_is_not_taken_for_the_users_by_a_new_database(command, plugins):
    command("adopt", "--switch")
    Adoption.objects.all().delete()
    command("adopt")
    assert SenseSettings.load().disabled == ["face"]


def test_disconnecting_enables_the_plugins_again_and_says_so(command, plugins):
    command("adopt", "--switch")
    with (patch := plugins / "cordis.patch.yml").open("a") as file:
        file.write(mine := "- {id: timer, disabled: true}\n")
    assert "enabled again" in command("connect", "dsh", "--remove")
    assert patch.read_text() == mine


def test_catching_up_does_not_undo_a_reset(mind, settings, session):
    path = write_session(settings.DSH_HOME, *session)
    reset_mind(mind)
    catching_up.follow("dsh", path)
    assert counted() == {}
