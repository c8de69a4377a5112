import io
import json
import time
import zipfile

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from lives.cards.models import Avatar, Card, LoreEntry
from lives.importing.drafts import draft
from lives.importing.importer import Importer
from lives.models import Life
from lives.records import delete_life, duplicate_life, save_life
from tests.lives.cards.conftest import PAGE, add, card, entry, picture
from tests.lives.test_importing import png, take
from tests.support import DATA

pytestmark = pytest.mark.django_db


def reported(name):
    return take(name, (DATA / "reports" / name).read_bytes())


def charx(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_icon(data, *others):
    assets = [{"type": "icon", "name": "main", "uri": "embeded://a.png"}, *others]
    return charx({"card.json": json.dumps(card(assets=assets)), "a.png": data})


def test_the_reported_cards():
    names = ["card-two-chara.png", "card-big-compressed.png", "charx.charx"]
    assert [reported(name).detail for name in names] == ["twin", "harbour", "ledger"]
    assert "Always ask for the receipt." in Life.objects.get(pk="twin").read_identity()
    assert {avatar.life_id for avatar in Avatar.objects.all()} == {"twin", "harbour"}
    assert {reported(name).state for name in names} == {"unchanged"}


def test_a_card_that_an_earlier_release_read_differently_stays_one_life():
    fields = {"name": "Twin", "description": "Keeps the books.", "greeting": "Hi."}
    Importer().store(draft(fields, "You are Twin.\n\nKeeps the books.", ""))
    assert [reported("card-two-chara.png").state for _time in range(2)] == ["imported", "unchanged"]
    assert "receipt" in Life.objects.get().read_identity()


def test_an_earlier_import_gains_its_lore_and_keeps_its_edits():
    earlier = draft({"name": "Keeper"}, "You are Keeper.\n\nRolls {{roll:6}}.", "")
    Importer().store(earlier)
    save_life(earlier.life, "Edited.")
    add(entry("lamp", "Oil."), description="Rolls {{roll:6}}.")
    assert Life.objects.get().read_identity() == "Edited."
    assert LoreEntry.objects.get().content == "Oil."


def test_lore_follows_the_file_until_it_is_edited():
    add(entry("lamp", "Oil."))
    add(entry("lamp", "Gas."))
    assert LoreEntry.objects.get().content == "Gas."
    LoreEntry.objects.update(content="Mine.")
    outcome = take("a.json", json.dumps(card(entry("lamp", "Wax."))))
    assert "left as you have them" in outcome.note
    assert LoreEntry.objects.get().content == "Mine."


def test_namesakes_that_are_only_lore_are_two_lives():
    ids = [add(entry("", text, constant=True), description="").id for text in ("One.", "Two.")]
    assert ids == ["keeper", "keeper-2"]


def test_wrong_types_are_tolerated():
    odd = {"keys": "a, b", "content": 3, "insertion_order": 1e99, "priority": "x", "enabled": None, "id": float("nan")}
    add(odd, None, book={"scan_depth": -1, "token_budget": "9"}, alternate_greetings=[None, "Hi"], assets=7)
    assert LoreEntry.objects.get().key_list == ["a", "b"]
    assert Card.objects.get().greetings == ["Hi"]


def test_charx_gives_the_avatar_and_says_what_it_leaves_out():
    outcome = take("a.charx", with_icon(picture(), {"type": "emotion", "uri": "embeded://b.png"}))
    assert "Left out: 1" in outcome.note
    assert Avatar.objects.exists()


def test_oversized_files_are_refused_quickly():
    text = PngInfo()
    text.add_text("chara", "A" * 30_000_000, zip=True)
    packed = io.BytesIO()
    Image.new("1", (1, 1)).save(packed, "PNG", pnginfo=text)
    files = [
        ("a.png", packed.getvalue(), "failed", "20 MB"),
        ("a.charx", charx({"card.json": " " * 30_000_000}), "failed", "20 MB"),
        ("a.charx", charx({"other": ""}), "failed", "card.json"),
        ("a.charx", with_icon(picture((10_000, 10_000), mode="1")), "imported", "25 million pixels"),
        ("a.json", json.dumps(card(*[{}] * 10_001)), "failed", "10,000 entries"),
    ]
    for name, data, state, said in files:
        started = time.process_time()
        outcome = take(name, data)
        assert time.process_time() - started < 2
        assert outcome.state == state
        assert said in outcome.detail + outcome.note


@pytest.mark.parametrize("ending", ["png", "json", "charx"])
@pytest.mark.parametrize("identity", [None, "Edited for <user>."])
def test_an_export_imports_back_the_same(user, api, ending, identity):
    lore = entry("lamp", "@@scan_depth 1\nOil.", comment="Lamp", extensions={"depth": 4})
    source = card(lore, personality="{{random:dry,wry}}", alternate_greetings=["Hi"], extensions={"x": 1}, creator="Al")
    take("a.png", png(ccv3=source))
    save_life(Life.objects.get(), identity)
    before = api.get("/lives")
    exported = user.get(f"{PAGE}export.{ending}").content
    assert take(f"a.{ending}", exported).state == "unchanged"
    delete_life(Life.objects.get())
    take(f"a.{ending}", exported)
    assert api.get("/lives") == before
    assert Avatar.objects.exists()
    data = user.get(f"{PAGE}export.json").json()["data"]
    assert data["character_book"]["entries"][0].items() >= lore.items()
    assert data["extensions"]["x"] == 1
    assert data.items() >= {"creator": "Al", "alternate_greetings": ["Hi"]}.items()
    assert data["personality"] == ("" if identity else "{{random:dry,wry}}")


def test_a_duplicate_has_its_own_card():
    take("a.png", png(ccv3=card(entry("lamp", "Oil."))))
    life = Life.objects.get()
    copy = duplicate_life(life)
    delete_life(life)
    assert LoreEntry.objects.get().card.life == Avatar.objects.get().life == copy


def test_a_backup_holds_the_card(app):
    (app.folder / "a.png").write_bytes(png(ccv3=card(entry("lamp", "Oil."))))
    app.run("lives", "import", "a.png")
    app.run("backup", "all.zip")
    app.run("restore", "all.zip", "--yes")
    assert "0 imported, 1 unchanged" in app.run("lives", "import", "a.png").stdout
