import json

import pytest
import yaml
from django.core.files.uploadedfile import SimpleUploadedFile

from lives.consultation import consult
from lives.exporting import as_markdown
from lives.importing.importer import Importer
from lives.mentions import find_mentions
from lives.models import Life
from lives.records import delete_life, duplicate_life
from tests.support import DATA
from tests.support.model import hang

FORM = {"name": "Mentor", "id": "mentor", "category": "business", "enabled": "on"}
EDIT = "/settings/lives/@mentor/edit/"


def imported(name, data):
    return [(outcome.state, outcome.detail) for outcome in Importer().from_upload(name, data)]


def test_a_persona_is_not_dropped_beside_an_agent_file(user, home):
    (home / "agent.md").write_text("From the file.")
    page = user.post("/settings/lives/new/", FORM | {"persona": "Typed.", "agent": str(home / "agent.md")})
    assert ("sole identity" in page.text, "Typed." in page.text, Life.objects.exists()) == (True, True, False)


@pytest.mark.parametrize("button", [{}, {"fill": 1}])
def test_a_chosen_file_fills_the_box_for_review(api, user, button):
    api.add_life()
    upload = SimpleUploadedFile("new.md", b"From the file.")
    page = user.post(EDIT, FORM | {"persona": "You are mentor.", "upload": upload} | button)
    assert page.context["form"]["persona"].value() == "From the file."
    assert Life.objects.get().read_identity() == "You are mentor."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("你是一位老会计，说话慢，但账目从不出错。", "gb18030"),
        ("你是一位老会计，说话慢，但账目从不出错。", "utf-16"),
        ("You run a café, and say “voilà” when it’s done.", "cp1252"),
        ("好", "utf-8-sig"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(db, text, encoding, newline):
    imported("a.md", f"---\nname: Saved\n---\n{text}\n".replace("\n", newline).encode(encoding))
    assert Life.objects.get(name="Saved").read_identity() == text


@pytest.mark.parametrize(
    "text",
    [
        "You help with upgrades, such as Python 2→3, and you explain each step that you take.",
        "You keep the tests green ✅, and you say so when they are not.",
        "(╯°□°）╯︵ ┻━┻",
        "Files that start with `# coding: cp1252` go from A→B.",
    ],
)
def test_utf_8_is_never_read_as_something_else(api, text):
    assert api.add_life(persona=text)["persona"] == text
    imported("a.md", f"---\nname: Saved\n---\n{text}\n".encode())
    assert Life.objects.get(name="Saved").read_identity() == text


def test_a_file_from_chinese_windows(db):
    imported("gbk.md", (DATA / "reports" / "gbk.md").read_bytes())
    assert Life.objects.get().name == "老会计"


def test_download_all_imports_back_with_folders_that_were_allowed_here(api, user, workspace):
    api.add_life()
    Life.objects.update(folders=str(workspace))
    assert duplicate_life(Life.objects.get()).folders == str(workspace)
    exported = as_markdown(Life.objects.get(pk="mentor"))
    assert yaml.safe_load(exported.split("---")[1])["description"] == "Mentor"
    archive = user.get("/settings/lives/export.zip").content
    for life in Life.objects.all():
        delete_life(life)
    assert sorted(imported("all.zip", archive)) == [("imported", "mentor"), ("imported", "mentor-2")]
    assert set(Life.objects.values_list("folders", "description")) == {(str(workspace), "")}
    [strangers] = Importer().from_upload("x.md", exported.replace("mentor", "x").replace("project", "").encode())
    assert (Life.objects.get(pk="x").folders, "not allowed" in strangers.note) == ("", True)


def test_a_changed_description_is_taken_unless_it_was_edited_here(api):
    def version(description):
        return imported("a.md", f"---\nname: a\ndescription: {description}\n---\nBody".encode())[0][0]

    assert [version("One"), version("Two"), version("Two")] == ["imported", "imported", "unchanged"]
    assert Life.objects.get().description == "Two"
    api.call("PATCH", "/lives/a", {"description": "Mine"})
    assert [version("Two"), version("Three"), Life.objects.get().description] == ["unchanged", "skipped", "Mine"]


def test_a_cards_macros_are_measured_before_they_are_expanded(db):
    card = {"name": "n" * 100, "personality": "<bot>" * 3_000_000}
    assert imported("a.json", json.dumps(card).encode()) == [
        ("failed", "An identity is limited to 200,000 characters.")
    ]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("这个MVP@创业导师", True),
        ("看看v2@mentor", True),
        ("MVP@mentor你说呢", True),
        ("发给bob@mentor.com", False),
        ("ssh me@mentor", False),
    ],
)
def test_a_mention_straight_after_a_latin_word(text, found):
    assert find_mentions(text, {"mentor": "创业导师"}) == ["mentor"] * found


@pytest.mark.parametrize(
    "query", [{"q": "custom"}, {"q": "自定义"}, {"q": "@fred"}, {"q": "éclair"}, {"category": "custom"}]
)
def test_finding_a_life(api, user, query):
    api.add_life()
    api.add_life("fred", name="Éclair", category="custom")
    assert [life.id for life, _moment in user.get("/settings/lives/", query).context["lives"]] == ["fred"]


def test_a_category_page_says_what_it_leaves_out(api, user):
    for number in range(31):
        api.add_life(f"l{number}")
    page = user.get("/settings/lives/category/", {"name": "business"}).text
    assert ("31 in all" in page, "goes to the 3 of these 31" in page) == (True, True)


def test_a_running_consultation_is_on_the_page(model, api, user):
    api.add_life()
    model.default = hang()
    pages = []
    with pytest.raises(Exception, match="interrupted"):
        consult(Life.objects.get(), "Well?", lambda: pages.append(user.get("/settings/lives/@mentor/").text) or True)
    assert ("Well?" in pages[0], 'hx-trigger="every 1s"' in pages[0]) == (True, True)
