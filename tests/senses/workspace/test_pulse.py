import os
import shutil
import time

import pytest
from django.db import connection

from senses import tasks
from senses.history import replay
from senses.workspace import pulse
from senses.workspace.scan import scan
from senses.workspace.warnings import workspace_warnings

pytestmark = pytest.mark.usefixtures("clock")


def touch(folder, *names, ago=0):
    for name in names:
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        os.utime(path, (time.time() - ago,) * 2)


@pytest.fixture
def tick(api, clock):
    def run(seconds=120):
        clock.shift(seconds)
        tasks.sample_pulse()
        return api.reading("workspace_pulse")

    return run


def test_what_a_scan_counts(workspace, settings):
    settings.DATA_DIR = workspace / "home[1]" / "dsh-web"
    (workspace / ".gitignore").write_text("*.log\n")
    touch(
        workspace, ".env", "src/a.py", "src/build", "x.log", "src/node_modules/b.js", ".git/HEAD", "home[1]/dsh-web/db"
    )
    (workspace / "loop").symlink_to(workspace)
    assert scan(workspace, 0, time.time()).file_count == 4


def test_saves_and_deletions_count_and_future_dates_do_not(workspace, tick):
    touch(workspace, "a", "b", "c", ago=90_000)
    touch(workspace, "future", ago=-90_000)
    assert tick()["activity_level"] == 0
    for saves in (1, 2):
        touch(workspace, "a", ago=-1)
        assert tick()["activity_level"] == saves / 20
    (workspace / "b").unlink()
    reading = tick()
    assert (reading["activity_level"], reading["file_count"]) == (3 / 20, 3)
    assert [change["path"] for change in reading["recent_changes"]] == ["a", "c"]


@pytest.mark.parametrize("lag", [0, 0.004, 1.9])
def test_a_save_that_is_dated_just_before_the_last_scan_counts_once(workspace, tick, lag):
    touch(workspace, "seen", ago=lag)
    assert tick(0)["activity_level"] == 1 / 20
    touch(workspace, "saved just after", ago=lag)
    assert [tick(seconds)["activity_level"] for seconds in (0.01, 0.01, 120)] == [2 / 20] * 3


def test_more_saves_than_a_room_remembers_count_once(workspace, mind, monkeypatch, tick):
    monkeypatch.setattr(pulse, "MOST_CHANGES", 3)
    touch(workspace, *"abcde")
    tick(0)
    tick()
    assert [sample.count for sample in mind.stimuli.filter(kind="activity").order_by("at")] == [5, 0]


def test_a_quiet_workspace_stores_one_zero(workspace, mind, tick):
    touch(workspace, "a")
    for _tick in range(40):
        tick()
    assert mind.stimuli.filter(kind="activity", level=0).count() == 1


def test_the_first_start_rebuilds_the_last_day(api, workspace, tick):
    touch(workspace, *map(str, range(10)), ago=3 * 3600 - 60)
    touch(workspace, "older", ago=25 * 3600)
    reading = tick(0)
    assert reading["series"] == [0] * 41 + [0.5] + [0] * 6
    assert reading["quiet_minutes"] == 179
    assert api.reading("need_tension")["active_windows"] == 1


def test_fifteen_hours_away_have_been_lived(api, workspace, clock, tick):
    tick(0)
    clock.shift(15 * 3600)
    idle = api.reading("need_tension")["stimulation"]["saturation"]
    for slot in range(1, 5):
        touch(workspace, *(f"{slot}-{n}" for n in range(20)), ago=slot * 1800 - 60)
    assert tick(0)["series"][-5:-1] == [1] * 4
    assert idle < 0.001 < 0.3 < api.reading("need_tension")["stimulation"]["saturation"]


def test_a_name_that_is_not_utf8_is_counted(workspace, tick):
    try:
        touch(workspace, os.fsdecode(b"caf\xe9.txt"))
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    touch(workspace, "a", "z")
    assert tick()["file_count"] == 3


def test_a_workspace_that_vanishes_is_a_warning_and_not_a_room_that_emptied(api, mind, workspace, tmp_path, tick):
    (tmp_path / "other").mkdir()
    api.post("/minds", slug="other", workspace=str(tmp_path / "other"))
    touch(workspace, *"abc", ago=90_000)
    tick()
    shutil.rmtree(workspace)
    touch(tmp_path / "other", "x", ago=-1)
    reading = tick()
    assert (reading["activity_level"], reading["file_count"]) == (0, 3)
    assert api.reading("workspace_pulse", "other")["activity_level"] == 0.05
    assert "cannot be scanned" in workspace_warnings(mind)[0]
    assert not workspace.exists()


def test_a_scan_stops_at_its_limit(workspace, monkeypatch, tick):
    monkeypatch.setattr("dsh_web.core.limits.SCAN_FILES", 3)
    touch(workspace, *"abcde")
    reading = tick()
    assert (reading["file_count"], reading["truncated"]) == (3, True)


def test_a_remote_workspace_is_neither_scanned_nor_written_to(api, tmp_path, tick):
    touch(tmp_path, "far/a")
    api.post("/minds", slug="far", workspace=str(tmp_path / "far"), remote=True)
    tick()
    assert api.reading("workspace_pulse", "far")["file_count"] == 0
    assert os.listdir(tmp_path / "far") == ["a"]


def test_no_lock_is_held_while_the_log_is_replayed(transactional_db, mind, monkeypatch):
    state_at, locks = replay.state_at, []
    monkeypatch.setattr(replay, "state_at", lambda *args: locks.append(connection.in_atomic_block) or state_at(*args))
    pulse.sample(mind)
    assert locks == [False]
