import json
import subprocess

from senses.basics.catalogue import SENSES
from senses.models import SenseSettings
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
