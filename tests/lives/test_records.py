import os

import pytest

from lives.identity import managed_path
from lives.models import Life
from tests.support import DATA

NEW = "/settings/lives/new/"
EDIT = "/settings/lives/@mentor/edit/"
TYPED = {"name": "创业导师", "id": "mentor", "category": "business", "persona": "First.\r\nLine two.", "enabled": "on"}


@pytest.fixture
def external(tmp_path):
    path = tmp_path / "agent.md"
    path.write_bytes(b"\xef\xbb\xbf---\r\nname: a: b\r\n---\r\nFrom outside.\r\n")
    return path


@pytest.mark.parametrize("page", [NEW, "/admin/lives/life/add/"])
def test_the_page_and_the_admin_write_the_managed_file(user, api, page):
    user.post(page, TYPED | {"id": "", "tag_text": "创业，现金流、a, a"})
    assert managed_path("chuang-ye-dao-shi").read_text() == "First.\nLine two.\n"
    assert api.get("/lives/chuang-ye-dao-shi")["tags"] == ["创业", "现金流", "a"]


@pytest.mark.parametrize(
    ("fields", "status", "said"),
    [
        ({"id": "../x"}, 400, "lowercase letters"),
        ({"id": "taken"}, 409, "Another life"),
        ({"persona": " \n"}, 400, "Write a persona"),
        ({"persona": "x" * 200_001}, 413, "200,000"),
        ({"agent": "/no/such.md"}, 400, "cannot be read"),
        ({"agent": "relative.md"}, 400, "full path"),
        ({"agent": os.devnull}, 400, "not a regular Markdown"),
        ({"category": "sport"}, 400, "valid choice"),
    ],
)
def test_bad_input_is_refused_everywhere_and_leaves_no_file(user, api, settings, fields, status, said):
    api.add_life("taken")
    assert said in api.refusal("/lives", status, **TYPED | {"enabled": True} | fields)
    for page in (NEW, "/admin/lives/life/add/"):
        text = user.post(page, TYPED | fields).text
        assert said in text
        assert "创业导师" in text
    assert os.listdir(settings.DSH_HOME / "digital-life") == ["taken"]


def test_a_change_on_disk_is_not_overwritten_unasked(user):
    user.post(NEW, TYPED)
    opened = TYPED | {"seen": user.get(EDIT).context["form"]["seen"].value()}
    managed_path("mentor").write_text("---\nmine: 1\n---\nEdited on disk.\n")
    user.post(EDIT, opened | {"name": "Renamed"})
    assert (Life.objects.get().name, Life.objects.get().read_identity()) == ("Renamed", "Edited on disk.")
    refused = user.post(EDIT, opened | {"persona": "Edited here."})
    assert all(text in refused.text for text in ("changed on disk", "Edited on disk.", "Edited here."))
    user.post(EDIT, opened | {"persona": "Edited here.", "seen": refused.context["form"]["seen"].value()})
    assert managed_path("mentor").read_text() == "---\nmine: 1\n---\nEdited here.\n"


def test_an_external_file_is_never_copied_changed_or_deleted(user, api, settings, external):
    before = external.read_bytes()
    api.add_life(agent=str(external))
    api.call("PATCH", "/lives/mentor", {"persona": "Other."}, 409)
    user.post("/settings/lives/@mentor/change/", {"duplicate": ""})
    assert Life.objects.get(pk="mentor-2").read_identity() == "From outside."
    api.call("DELETE", "/lives/mentor")
    assert external.read_bytes() == before
    assert not (settings.DSH_HOME / "digital-life").exists()


def test_the_api_says_when_a_file_wins_over_a_persona(api, external):
    both = {"agent": str(external), "persona": "Typed."}
    created = api.call("POST", "/lives", both | {"id": "mentor", "name": "M", "category": "business"}, 201)
    for answer in (created, api.call("PATCH", "/lives/mentor", both)):
        assert (answer["persona"], "`persona` was not kept" in answer["warnings"][0]) == ("", True)
    assert api.call("PATCH", "/lives/mentor", api.get("/lives/mentor"))["warnings"] == []


def test_a_missing_file_is_a_clear_error_and_the_life_can_still_be_disabled(model, user, api, external):
    api.add_life(agent=str(external))
    external.unlink()
    assert "cannot be read" in user.get("/settings/lives/").text
    assert str(external) in api.refusal("/tools/consult_digital_life", 409, arguments={"id": "mentor", "question": "?"})
    user.post("/settings/lives/@mentor/change/", {"disable": ""})
    assert not api.get("/lives/mentor")["enabled"]


def test_deleting_removes_only_what_this_app_made(api):
    api.add_life("one")
    api.add_life("two")
    notes = managed_path("two").with_name("notes.txt")
    notes.touch()
    for life in ("one", "two"):
        api.call("DELETE", f"/lives/{life}")
    assert [path for path in notes.parents[2].rglob("*") if path.is_file()] == [notes]


def test_an_upload_fills_the_form(user):
    with (DATA / "personas" / "windows.md").open("rb") as file:
        user.post(NEW, {"category": "custom", "upload": file})
    assert Life.objects.get(pk="night-owl", name="Night Owl").read_identity() == "You work late."


def test_a_starter_exists_only_when_asked_for_and_in_the_users_language(user):
    assert "Startup mentor" in user.get("/settings/lives/").text
    assert not Life.objects.exists()
    user.post("/settings/lives/starter/", {"id": "startup-mentor"}, headers={"Accept-Language": "zh-CN"})
    assert Life.objects.get().name == "创业导师"


def test_a_managed_file_that_cannot_be_read_is_copied_before_it_is_replaced(user, api):
    api.add_life()
    managed_path("mentor").write_bytes(unreadable := b"\x89PNG\0\0\1\xff")
    assert "UTF-8" in user.get(EDIT).text
    user.post(EDIT, TYPED)
    assert [copy.read_bytes() for copy in managed_path("mentor").parent.glob("*.bak")] == [unreadable]


def test_a_persona_that_would_have_no_effect_is_refused(api, external):
    api.add_life(agent=str(external))
    api.call("PATCH", "/lives/mentor", {"persona": "New."}, 409)
    assert api.call("PATCH", "/lives/mentor", {"persona": "New.", "agent": ""})["persona"] == "New."


def test_output_is_utf8_whatever_the_code_page(app):
    app.env["PYTHONIOENCODING"] = "cp1252"
    (app.workspace / "a.md").write_text("你是导师。", "utf-8")
    app.run("lives", "import", app.workspace / "a.md")
    assert "你是导师。" in app.run("lives", "export", "a").stdout
