import base64
import io
import json
import shutil

import pytest
from django.db import IntegrityError
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from lives.identity import managed_path
from lives.importing.importer import Importer
from lives.models import Life
from tests.support import DATA

pytestmark = pytest.mark.django_db

CARD = json.loads((DATA / "personas" / "card-v2.json").read_bytes())
BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 9)}]\n" for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


def take(name, data):
    [outcome] = Importer().from_upload(name, data.encode() if isinstance(data, str) else data)
    return outcome


def png(*, compressed=False, **cards):
    info, file = PngInfo(), io.BytesIO()
    for key, card in cards.items():
        info.add_text(key, base64.b64encode(json.dumps(card).encode()).decode(), zip=compressed)
    Image.new("RGB", (4, 4)).save(file, "PNG", pnginfo=info)
    data = file.getvalue()
    pixels, end = data.index(b"IDAT") - 4, data.index(b"IEND") - 4
    return data[:33] + data[pixels:end] + data[33:pixels] + data[end:]  # the text after the pixels


def test_a_folder_of_awkward_files(app):
    assert app.run("lives", "import", DATA / "personas", code=1).stdout.endswith(
        "7 imported, 0 unchanged, 1 skipped, 1 failed\n"
    )
    again = app.run("lives", "import", DATA / "personas", code=1).stdout
    assert again.endswith("0 imported, 7 unchanged, 1 skipped, 1 failed\n")
    assert "has no body" in again
    lives = {life["id"]: life for life in app.start().get("/lives")["lives"]}
    assert {key: life["name"] for key, life in lives.items()} == {
        "startup-mentor": "startup-mentor",
        "growth-coach": "Growth Coach",
        "brand-keeper": "brand-keeper",
        "night-owl": "Night Owl",
        "no": "no",
        "shi-ren": "诗人",
        "harbour-cat": "Harbour Cat",
    }
    assert lives["growth-coach"]["description"] == "Use when: a launch has stalled"
    assert lives["brand-keeper"]["description"].endswith('"Let me look."')
    assert lives["no"]["persona"] == "Write {{placeholders}} and {% tags %} as they are.\n\n---\n\nSecond part."
    assert lives["shi-ren"]["persona"] == "# 诗人\n\n你只用五言绝句回答。"
    cat = lives["harbour-cat"]
    assert cat["persona"] == "You are Harbour Cat.\n\nHarbour Cat watches boats with User.\n\nPersonality: dry"
    assert (cat["tags"], cat["greeting"]) == (["animal"], "Mind the rope.")


def test_a_namesake_gets_a_suffix_and_an_edit_survives_a_second_import():
    files = [f"---\nname: Owl\nmodel: sonnet\n---\nBody {number}." for number in range(3)]
    assert [take("a.md", file).detail for file in files] == ["owl", "owl-2", "owl-3"]
    managed_path("owl-2").write_text("Edited.")
    assert [take("a.md", file).state for file in files] == ["unchanged"] * 3
    assert (Life.objects.get(pk="owl-2").read_identity(), Life.objects.get(pk="owl").model) == ("Edited.", "")


@pytest.mark.parametrize(
    ("name", "data", "wanted"),
    [
        ("v1.json", json.dumps(CARD["data"]), "harbour-cat"),
        ("v2.PNG", png(chara=CARD), "harbour-cat"),
        ("zipped.png", png(chara=CARD, compressed=True), "harbour-cat"),
        ("v3.png", png(chara=CARD, ccv3={"spec": "chara_card_v3", "data": CARD["data"] | {"name": "Three"}}), "three"),
        (
            "Blank Name.json",
            json.dumps(CARD["data"] | {"name": " ", "tags": "x", "scenario": None, "mes_example": 3}),
            "blank-name",
        ),
    ],
    ids=range(5),
)
def test_cards(name, data, wanted):
    assert take(name, data).detail == wanted
    assert "watches boats" in Life.objects.get().read_identity()


@pytest.mark.parametrize(
    ("name", "data", "state", "said"),
    [
        ("a.png", b"RIFF\0\0\0\0WEBP", "failed", "not a PNG"),
        ("a.png", png()[:40], "failed", "damaged"),
        ("a.png", png(), "skipped", "no character card"),
        ("package.json", '{"name": "x", "description": "y"}', "skipped", "not a character card"),
        ("a.json", "{", "failed", "not valid JSON"),
        ("a.json", "[" * 101 + "]" * 101, "failed", "100 levels"),
        ("a.md", f"---\n{BOMB}---\nBody", "failed", "aliases"),
        ("a.md", "---\na: " + "[" * 5000 + "\n---\nBody", "failed", "100 levels"),
        ("settings.yaml", "a: &a [*a]", "failed", "aliases"),
        ("a.md", b"\x89PNG\0\0\1\xff", "failed", "UTF-8"),
        ("a.md", "hello".encode("utf-16-le"), "failed", "UTF-8"),
        ("a.md", "x" * 200_001, "failed", "200,000"),
        ("a.json", " " * 21_000_000, "failed", "20 MB"),
    ],
    ids=range(13),
)
def test_a_bad_file_names_its_cause_and_leaves_nothing(settings, name, data, state, said):
    outcome = take(name, data)
    assert (outcome.state, said in outcome.detail) == (state, True), outcome
    assert not (settings.DSH_HOME / "digital-life").exists()


def test_the_plugins_settings(command):
    assert command("lives", "import", DATA / "plugins" / "settings.yaml").endswith(
        "3 imported, 0 unchanged, 0 skipped, 0 failed\n"
    )
    poet, physicist, mentor = Life.objects.all()
    assert (poet.tags, poet.enabled, physicist.model) == (["诗"], False, "deepseek-v4-pro")
    assert mentor.read_identity() == "你是一位务实的创业导师，先问现金还能撑几个月。"


def test_an_export_imports_back_the_same(api, command, settings):
    api.add_life(
        "no",
        name="a: #b",
        persona="---\nx: y\n---\nBody",
        tags=["1", "诗"],
        enabled=False,
        model="m",
        greeting="Hi\n---\nyou",
    )
    api.add_life("two", category="custom", custom_category="法律", description="null", moody=True)
    before = api.get("/lives")
    command("lives", "export")
    assert "0 imported, 2 unchanged" in command("lives", "import", "digital-lives")
    Life.objects.all().delete()
    shutil.rmtree(settings.DSH_HOME / "digital-life")
    command("lives", "import", "digital-lives")
    assert api.get("/lives") == before
    assert command("lives", "list") == "no\ta: #b\tbusiness\tdisabled\ntwo\tTwo\t法律\n"


def personas(*names):
    return [(f"{name}.md", f"You are number {number}.".encode()) for number, name in enumerate(names)]


def test_new_lives_share_their_queries(django_assert_max_num_queries):
    with django_assert_max_num_queries(10):
        outcomes = list(Importer().from_uploads(personas(*(f"life-{number}" for number in range(100)))))
    assert {outcome.state for outcome in outcomes} == {"imported"}
    life = Life.objects.get(search_text__contains="life-42")
    assert life.read_identity() == "You are number 42."
    assert life.owns_file


def test_namesakes_repeats_and_bad_files_in_one_batch():
    uploads = personas("twin", "twin", "blocked", "last")
    managed_path("blocked").parent.parent.mkdir(parents=True)
    managed_path("blocked").parent.write_text("A file where its folder belongs.")
    outcomes = list(Importer().from_uploads([("empty.md", b""), *uploads, uploads[0]]))
    assert [each.state for each in outcomes] == ["failed", "imported", "imported", "failed", "imported", "unchanged"]
    assert [life.id for life in Life.objects.all()] == ["last", "twin", "twin-2"]


def test_a_refused_batch_is_stored_one_by_one(monkeypatch):
    def refuse(lives):
        raise IntegrityError

    monkeypatch.setattr(Life.objects, "bulk_create", refuse)
    assert [each.state for each in Importer().from_uploads(personas("one", "two"))] == ["imported", "imported"]
    assert Life.objects.get(pk="two", owns_file=True).read_identity() == "You are number 1."
