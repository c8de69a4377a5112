import base64
import io
import json
import time
import zipfile

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from dsh_web.core import limits
from lives.cards.exporting import as_card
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


def test_an_earlier_import_keeps_the_greetings_that_were_added_here():
    Importer().store(draft({"name": "Keeper"}, "You are Keeper.\n\nKeeper keeps the light.", ""))
    Card.objects.create(life_id="keeper", greetings=["Mine."])
    assert "left as you have them" in take("a.json", json.dumps(card(entry("lamp", "Oil.")))).note
    assert Card.objects.get().greetings == ["Mine."]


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


def test_numbers_and_flags_may_be_written_as_text():
    add(entry("a", "b", priority="7", constant="true"), book={"token_budget": "500"})
    assert LoreEntry.objects.values_list("priority", "constant", "card__token_budget").get() == (7, True, 500)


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


def test_an_archive_of_far_too_many_files_is_not_even_listed(monkeypatch):
    data = charx(dict.fromkeys("abcde", ""))
    monkeypatch.setattr(limits, "ARCHIVE_FILES", 1)
    monkeypatch.delattr(zipfile, "ZipFile")
    assert "An archive is limited" in take("a.charx", data).detail


@pytest.mark.parametrize("ending", ["png", "json", "charx"])
@pytest.mark.parametrize("identity", [None, "Edited for <user>."])
def test_an_export_imports_back_the_same(user, api, ending, identity):
    lore = entry("lamp", "@@scan_depth 1\nOil.", comment="Lamp", extensions={"depth": 4})
    source = card(lore, personality="{{random:dry,wry}}", alternate_greetings=["Hi"], extensions={"x": 1}, creator="Al")
    source["data"]["extensions"]["depth_prompt"] = {"prompt": "{{char}} hums.", "depth": 4}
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


def test_a_characters_note_joins_the_identity_of_an_earlier_import_too():
    Importer().store(draft({"name": "Keeper"}, "You are Keeper.\n\nKeeper keeps the light.", ""))
    life = add(extensions={"depth_prompt": {"prompt": "{{char}} hums."}})
    assert life == Life.objects.get()
    assert life.read_identity() == "You are Keeper.\n\nKeeper keeps the light.\n\nKeeper hums."


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (card() | {"spec_version": "3.1"}, "newer format"),
        (card(extensions={"regex_scripts": [{}]}), "are not run"),
        (card(extensions={"risuai": {"triggerscript": [{}]}}), "are not run"),
        (card(extensions={"world": "Coast"}), "“Coast” is a separate file"),
        (card(entry("a", "Long text"), book={"token_budget": 1}), "do not fit its token budget: 1"),
        (card(first_mes="x" * 10_001), "cut to 10,000"),
        (card(assets=[{"type": "icon", "uri": "https://example.com/a.png"}]), "only its address"),
        (card(assets=[{"type": "icon", "uri": "embeded://a.png"}]), "missing"),
        ({"spec": "lorebook_v3", "data": {"entries": []}}, "It is a lorebook"),
    ],
)
def test_the_report_says_what_will_not_work(source, said):
    outcome = take("a.json", json.dumps(source))
    assert said in outcome.detail + outcome.note


def test_a_charx_behind_a_jpeg():
    photo = picture(kind="JPEG")
    assert take("a.jpg", photo).state == "skipped"
    outcome = take("a.jpeg", photo + charx({"card.json": json.dumps(card()), "module.risum": "", "x_meta/1.json": ""}))
    assert (outcome.state, outcome.detail) == ("imported", "keeper")
    assert "Left out: 1" in outcome.note


def test_a_pngs_main_icon_may_be_in_a_chunk_of_its_own():
    source = card(assets=[{"type": "icon", "name": "main", "uri": "__asset:0"}])
    text = PngInfo()
    text.add_text("ccv3", base64.b64encode(json.dumps(source).encode()).decode())
    text.add_text("chara-ext-asset_:0", base64.b64encode(picture((7, 9))).decode())
    file = io.BytesIO()
    Image.new("1", (1, 1)).save(file, "PNG", pnginfo=text)
    take("a.png", file.getvalue())
    assert Image.open(io.BytesIO(base64.b64decode(Avatar.objects.get().picture))).size == (7, 9)


def test_a_description_that_is_only_the_name_survives_an_export():
    assert take("a.json", as_card(add(description="Keeper"), "json")).state == "unchanged"
    assert Life.objects.get().description == "Keeper"


def test_a_life_with_no_avatar_gains_none_from_its_png():
    assert take("a.png", as_card(add(), "png")).state == "unchanged"
    assert not Avatar.objects.exists()


def test_an_export_has_the_specifications_types_and_keeps_linked_assets():
    link = {"type": "icon", "name": "main", "uri": "https://example.com/a.png", "ext": "png"}
    source = card(entry("a", "b", extensions=None), creator=7, group_only_greetings=None, assets=[link])
    take("a.png", png(ccv3=source))
    data = json.loads(as_card(Life.objects.get(), "json"))["data"]
    assert (data["creator"], data["group_only_greetings"]) == ("7", [])
    assert data["character_book"]["entries"][0]["extensions"] == {}
    assert data["assets"][1] == link | {"name": "former"}


def test_edits_to_sillytaverns_settings_survive_an_export():
    settings = {"display_index": 0, "case_sensitive": True, "selectiveLogic": 0}
    life = add(entry("a", "b", use_regex=True, extensions=settings))
    edits = {"case_sensitive": False, "whole_words": True, "secondary_logic": 2, "use_regex": True}
    LoreEntry.objects.update(**edits)
    exported = as_card(life, "json")
    delete_life(life)
    take("a.json", exported)
    assert LoreEntry.objects.values(*edits).get() == edits


@pytest.mark.parametrize("ending", ["png", "json", "charx"])
def test_the_command_writes_cards_and_replaces_no_other_file(command, tmp_path, clock, ending):
    add(entry("lamp", "Oil."))
    path = tmp_path / f"keeper.{ending}"
    for _time in range(2):
        command("lives", "export", "--format", ending, "--to", tmp_path)
        clock.shift(60)
    written = path.read_bytes()
    assert take(path.name, written).state == "unchanged"
    LoreEntry.objects.update(content="Gas.")
    with pytest.raises(SystemExit):
        command("lives", "export", "--format", ending, "--to", tmp_path)
    assert path.read_bytes() == written
