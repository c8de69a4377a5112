import json
import os
import subprocess
import time

import pytest
from django.utils import timezone

from senses import tasks
from senses.basics.catalogue import SENSES
from senses.models import Room, SenseSettings
from senses.workspace.state_files import mirror, sensory_folder
from senses.workspace.warnings import workspace_warnings
from tests.support import need


def test_each_sense_has_a_file_and_git_stays_clean(mind, workspace):
    subprocess.run([need("git"), "init", "-q"], cwd=workspace, check=True)
    mirror(mind)
    assert {json.loads(path.read_bytes())["sense"] for path in sensory_folder(mind).glob("*.json")} == set(SENSES)
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=workspace) == b""


def test_a_disabled_sense_loses_its_file(mind):
    mirror(mind)
    SenseSettings.objects.update(disabled=["face"])
    mirror(mind)
    assert not (sensory_folder(mind) / "face.json").exists()


def test_anothers_file_is_copied_aside_and_a_rival_is_left_in_peace(mind):
    mirror(mind)
    path = sensory_folder(mind) / "body.json"
    for round_ in range(4):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {"round": round_}))
        mirror(mind)
    copies = sorted(sensory_folder(mind).glob("set-aside/*/*"))
    assert [json.loads(copy.read_bytes())["round"] for copy in [*copies, path]] == [0, 1, 2, 3]
    assert "dsh-sensorium" in workspace_warnings(mind)[0]


def test_a_folder_that_cannot_be_written_is_a_warning_until_it_can(mind, workspace):
    (workspace / ".dsh").touch()
    mirror(mind)
    assert "cannot be written" in workspace_warnings(mind)[0]
    (workspace / ".dsh").unlink()
    mirror(mind)
    assert workspace_warnings(mind) == []


@pytest.fixture
def rewrites(clock, mind, workspace):
    """Whether a tick, two minutes on, rewrites the files of a mind that has been idle for so many seconds."""
    (workspace / "old").touch()
    os.utime(workspace / "old", (time.time() - 7200,) * 2)
    tasks.sample_pulse()
    tasks.settle()
    face = sensory_folder(mind) / "face.json"

    def run(tick, age=120):
        clock.shift(120)
        for path in sensory_folder(mind).glob("*.json"):
            os.utime(path, (time.time() - age,) * 2)
        before = face.read_bytes()
        tick()
        return face.read_bytes() != before

    return run


def test_an_idle_minds_files_are_rewritten_only_once_they_are_old(rewrites, mind):
    assert not rewrites(tasks.sample_pulse)
    assert Room.objects.get(mind=mind).scanned_at == timezone.now()
    assert not rewrites(tasks.settle)
    assert rewrites(tasks.settle, age=301)
    assert rewrites(tasks.sample_pulse, age=301)


def test_switching_a_sense_off_or_on_reaches_an_idle_minds_files(rewrites, mind):
    for disabled in (["body"], []):
        SenseSettings.objects.update(disabled=disabled)
        assert rewrites(tasks.settle)
        assert (sensory_folder(mind) / "body.json").exists() == (not disabled)


def test_an_event_brings_the_files_up_to_date_at_the_next_pulse(rewrites, api):
    api.send("praise")
    assert rewrites(tasks.sample_pulse)


def test_a_renamed_file_brings_the_files_up_to_date_at_the_next_pulse(rewrites, workspace):
    (workspace / "old").rename(workspace / "new")
    assert rewrites(tasks.sample_pulse)
