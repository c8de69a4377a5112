"""One mind's business stays its own, and what the pages say of it is true."""

import subprocess
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from dsh_web.core.errors import Conflict
from senses.history.forgetting import forget_old_history
from senses.history.minds import save_mind
from senses.models import CustomTemperament, Mind, SenseSettings
from senses.workspace.ignoring import is_ignored
from senses.workspace.scan import walk
from senses.workspace.watching import Directory, choose_default, remove_workspace, watch
from tests.support import need

LOOPS = "/tools/sense_unresolved_weight"


def test_an_unwatched_or_paused_folder_changes_no_loops(api, mind):
    api.tool("sense_unresolved_weight", add="Mine")
    for change in ({"add": "Theirs"}, {"resolve": "Mine"}, {"reopen": "Mine"}):
        assert "not watched" in api.refusal(LOOPS, 409, arguments=change, cwd="/elsewhere")
    assert api.post(LOOPS, cwd="/elsewhere")["result"]["reading"]["count"] == 1
    Mind.objects.update(paused=True)
    assert "paused" in api.refusal(LOOPS, 409, arguments={"add": "More"})


def test_reopening_takes_the_lift_back(clock, api, user):
    api.tool("sense_unresolved_weight", add="Flaky test")
    before = api.reading("affect_core")
    for _again in range(3):
        api.tool("sense_unresolved_weight", resolve="Flaky test")
        assert api.reading("affect_core")["valence"] > before["valence"]
        assert api.tool("sense_unresolved_weight", reopen="flaky test")["reading"]["count"] == 1
    assert api.reading("affect_core") == before
    pages = [user.post("/senses/default/loops/", {"resolve": "Flaky test"}, follow=True) for _click in range(2)]
    assert "No open loop" not in pages[1].text


def test_a_restart_keeps_a_pause(mind, workspace):
    Mind.objects.update(paused=True)
    assert choose_default([str(workspace)]).paused


def test_the_folder_that_the_app_started_in_is_not_erased_and_watched_again(mind, workspace, home, user, monkeypatch):
    monkeypatch.chdir(workspace)
    with pytest.raises(Conflict, match="only workspace"):
        remove_workspace(Mind.objects.get())
    assert "Stimuli: 1" in user.get(f"/admin/senses/mind/{mind.pk}/delete/").text
    user.post(f"/admin/senses/mind/{mind.pk}/delete/", {"post": "yes"})
    assert Mind.objects.get() == mind
    (home / "项目 二").mkdir()
    other = watch(str(home / "项目 二"))
    remove_workspace(mind)
    assert (list(Mind.objects.all()), str(Directory().default)) == ([other], "项目 二")


def test_removing_the_default_hands_over_to_another_workspace(api, mind, workspace, home, monkeypatch):
    monkeypatch.chdir(workspace.parent)
    other = watch(str(home))
    remove_workspace(mind)
    assert (list(Mind.objects.all()), Directory().default) == ([other], other)
    assert "not watched" in api.refusal(LOOPS, 409, arguments={"add": "Theirs"}, cwd=str(workspace))


def test_a_past_moment_names_its_mind_and_its_own_temperament(clock, user, mind):
    clock.shift(3600)
    mind.temperament = "steady"
    save_mind(mind)
    page = user.get("/senses/", {"at": "2026-11-10T12:30"})
    assert page.context["temperament"] == "default"
    assert 'href="/senses/project/?at=' in page.text


def test_senses_that_are_off_are_in_neither_headline_nor_portrait(api, user):
    for _twice in range(2):
        api.send("rebuke")
    assert "Feeling tense" in user.get("/senses/").text
    SenseSettings.objects.update(disabled=["affect_core", "face", "body"])
    page = user.get("/senses/")
    assert (page.context["summary"], 'aria-label="Portrait"' in page.text) == ("Its mood is switched off.", True)


def test_one_click_undoes_a_whole_take_back(api, user, mind):
    for _each in range(5):
        api.send("tool_failed")
    ids = ",".join(str(each.pk) for each in mind.stimuli.filter(kind="tool_failed"))
    assert f'name="restore" value="{ids}"' in user.post("/senses/default/retract/", {"retract": ids}, follow=True).text


def test_forgetting_old_history_keeps_the_present_and_the_loops(clock, api, mind):
    api.send("rebuke", session="old")
    api.tool("sense_unresolved_weight", add="Old loop")
    clock.shift(timedelta(days=40))
    api.send("praise")
    valence = api.reading("affect_core")["valence"]
    assert forget_old_history() == 0
    SenseSettings.objects.update(keep_days=30)
    assert (forget_old_history(), mind.sessions.count()) == (1, 0)
    mind.checkpoints.all().delete()
    assert api.reading("affect_core")["valence"] == pytest.approx(valence)
    assert api.reading("unresolved_weight")["count"] == 1


def test_a_temperament_keeps_its_comments_and_is_not_replaced_unseen(user):
    def file():
        return SimpleUploadedFile("t.yaml", "# 敏感一点的性情，适合晚上\nsensitivity: 2\n".encode("gbk"))

    text = "# mine\nsensitivity: 1.5"
    url = "/settings/senses/temperaments/new/"
    assert "both typed a text" in user.post(url, {"name": "own", "text": text, "upload": file()}).text
    assert "# 敏感一点的性情" in user.post(f"{url}fill/", {"text": text, "upload": file()}).text
    assert not CustomTemperament.objects.exists()
    user.post(url, {"name": "own", "text": text})
    assert user.get("/settings/senses/temperaments/own.yaml").text == text
    refused = user.post(url, {"name": "x", "text": "sensitivity: 很高"}, headers={"Accept-Language": "zh-CN"})
    assert "sensitivity: 应当是数字" in refused.text


NAMES = ["a", "b.log", "c.py", "docs", "x y", "[z]"]
parts = st.sampled_from([*NAMES[:-1], "*", "**", "*.log", "?.py", "[a-c]*", r"\[z]"])
rules = st.builds(
    lambda *pieces: "".join(pieces),
    st.sampled_from(["", "", "!"]),
    st.sampled_from(["", "/"]),
    st.lists(parts, min_size=1, max_size=3).map("/".join),
    st.sampled_from(["", "", "/", " "]),
)


@given(st.lists(rules, max_size=5), st.lists(rules, max_size=3))
def test_the_scan_ignores_what_git_does(tmp_path_factory, outer, inner):
    root = tmp_path_factory.mktemp("repository")
    files = [root / folder / name for folder in ("", "docs", "docs/a", "a/docs") for name in NAMES[1:3] + NAMES[4:]]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    (root / ".gitignore").write_text("\r\n".join(outer))
    (root / "docs" / ".gitignore").write_text("\n".join(inner))
    git = [need("git"), "-C", root]
    subprocess.run([*git, "init", "--quiet", "--template="], check=True)
    listed = subprocess.run([*git, "ls-files", "-oz", "--exclude-standard"], capture_output=True, text=True).stdout
    kept = {root / name for name in listed.split("\0") if name}
    assert {path for path in walk(root) if path.is_file()} == kept
    assert {file for file in files if not is_ignored(root, file)} == kept & set(files)
