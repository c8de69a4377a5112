import pytest

from senses import tasks
from senses.models import Mind
from senses.workspace.warnings import fallback_warning
from senses.workspace.watching import Directory, choose_default, unwatched_folders, watch


def test_the_order_of_workspace_settings(db, tmp_path, monkeypatch):
    here, variable, flag = folders = [tmp_path / name for name in ("here", "variable", "flag")]
    for folder in folders:
        folder.mkdir()
    monkeypatch.chdir(here)
    assert str(here) in fallback_warning(choose_default())
    monkeypatch.setenv("SENSORIUM_WORKSPACE", str(variable))
    assert choose_default().workspace == str(variable)
    assert choose_default([str(flag)]).workspace == choose_default().workspace == str(flag)
    assert {mind.slug for mind in Mind.objects.watched()} == {"variable", "flag"}


def test_the_fallback_leaves_the_home_folder_alone(db, home):
    assert "not scanned" in fallback_warning(choose_default())
    tasks.sample_pulse()
    assert not (home / ".dsh" / "sensory").exists()


@pytest.mark.parametrize(
    ("cwd", "slug"),
    [("/app", "app"), ("/app/x/", "app"), ("/app/lib/y", "lib"), ("/app/lib/..", "app"), (r"c:\Work\z", "win")],
)
def test_an_event_belongs_to_the_deepest_workspace(api, cwd, slug):
    for name, path in {"app": "/app", "lib": "/app/lib", "win": r"C:\work"}.items():
        api.post("/minds", slug=name, workspace=path, remote=True)
    api.send("praise", cwd=cwd)
    assert Mind.objects.get(stimuli__kind="praise").slug == slug


def test_an_event_from_elsewhere_counts_once_its_folder_is_watched(api):
    api.post("/minds", slug="app", workspace="/app", remote=True)
    assert api.send("praise", id="x", cwd="/app2")["ignored"] == 1
    assert api.send("reasoning", text="word " * 50, cwd="/app2")["accepted"] == 1
    assert unwatched_folders() == ["/app2"]
    api.post("/minds", slug="app2", workspace="/app2", remote=True)
    assert api.send("praise", id="x", cwd="/app2")["accepted"] == 1
    assert unwatched_folders() == []


@pytest.mark.parametrize(
    ("fields", "status", "said"),
    [
        ({"workspace": "/no/such/folder"}, 400, "no folder"),
        ({"workspace": "relative"}, 400, "full path"),
        ({"timezone": "Mars/Olympus"}, 400, "time zone"),
        ({"temperament": "odd"}, 400, "classic"),
        ({"slug": "default"}, 409, "default"),
        ({"slug": "project"}, 409, "exists"),
        ({"slug": "../x"}, 400, "slug"),
    ],
)
def test_a_bad_mind_is_refused(api, fields, status, said):
    assert said in api.refusal("/minds", status, **{"slug": "new"} | fields)
    assert api.get("/minds")["total"] == 1


def test_a_fallback_in_the_home_folder_does_not_swallow_projects(db, home):
    default = choose_default()
    assert Directory().owner(None, str(home / "project")) is None
    assert Directory().reader(None, str(home / "project")) == default


def test_a_former_fallback_can_be_watched(api, tmp_path):
    watch(str(tmp_path), fallback=True)
    api.post("/minds", 201, slug="again", workspace=str(tmp_path))
    assert {mind.slug for mind in Mind.objects.watched()} == {"project", "again"}


def test_the_variable_does_not_end_a_pause(db, workspace, monkeypatch):
    monkeypatch.setenv("SENSORIUM_WORKSPACE", str(workspace))
    choose_default()
    Mind.objects.update(paused=True)
    assert choose_default().paused


def test_a_workspace_that_the_variable_would_bring_back_is_not_removed(api, user, workspace, monkeypatch):
    user.post("/senses/default/loops/", {"title": "A loop"})
    removal = {"form": f"m{Directory().default.pk}", "remove": ""}
    monkeypatch.setenv("SENSORIUM_WORKSPACE", str(workspace))
    assert "SENSORIUM_WORKSPACE names this folder" in user.post("/settings/senses/", removal, follow=True).text
    assert api.reading("unresolved_weight")["count"] == 1
    monkeypatch.delenv("SENSORIUM_WORKSPACE")
    user.post("/settings/senses/", removal)
    assert not Mind.objects.filter(workspace=str(workspace)).exists()
