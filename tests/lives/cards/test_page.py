import io
import json

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from lives.cards.exporting import as_card
from lives.cards.lore import lore_for
from lives.cards.models import Card, LoreEntry
from lives.models import Life
from tests.lives.cards.conftest import PAGE, add, card, entry, picture
from tests.lives.chat.conftest import Chat


def test_any_life_takes_an_avatar(user, api):
    def upload(data):
        return user.post(f"{PAGE}avatar/upload/", {"picture": SimpleUploadedFile("a.png", data)})

    api.add_life("keeper")
    assert upload(picture((2000, 1000), "JPEG")).status_code == 302
    assert "It is not a PNG" in upload(b"<svg/>").text
    assert "25 million pixels" in upload(picture((6000, 6000), mode="1")).text
    assert Image.open(io.BytesIO(user.get(f"{PAGE}avatar.webp").content)).size == (768, 384)
    assert "avatar.webp?v=" in user.get("/settings/lives/").text
    user.post(f"{PAGE}avatar/remove/")
    assert user.get(f"{PAGE}avatar.webp").status_code == 404


def test_any_life_takes_lore(user, api):
    api.add_life("keeper")
    typed = {"content": "<b>Oil.", "insertion_order": 1, "enabled": "on"}
    refused = user.post(f"{PAGE}lore/new/", typed).text
    assert "Give it a key" in refused
    assert "&lt;b&gt;Oil." in refused
    user.post(f"{PAGE}lore/new/", typed | {"keys": "lamp\r\nlight"})
    assert lore_for(Life.objects.get(), ["light"]).endswith("Oil.")
    user.post(f"{PAGE}lore/settings/", {"scan_depth": 1, "token_budget": 1})
    assert "never sent" in user.get(f"{PAGE}card/").text
    user.post(f"{PAGE}lore/{LoreEntry.objects.get().pk}/delete/")
    assert not LoreEntry.objects.exists()


def test_greetings_change_places(user):
    add(entry("a", "b"), first_mes="First.", alternate_greetings=["I am {{char}}.", "x" * 10_001])
    user.post(f"{PAGE}greetings/0/use/")
    assert "at most 10000" in user.post(f"{PAGE}greetings/1/use/", follow=True).text
    user.post(f"{PAGE}greetings/1/delete/")
    user.post(f"{PAGE}greetings/new/", {"text": "Third."})
    assert Life.objects.get().greeting == "I am Keeper."
    assert Card.objects.get().greetings == ["First.", "Third."]


def json_file(document):
    return SimpleUploadedFile("a.json", json.dumps(document).encode())


def for_greetings(*numbers):
    return [entry("", f"@@is_greeting {number}\nScene {number}.", constant=True) for number in numbers]


def test_a_greeting_is_chosen_for_one_conversation_and_brings_its_lore(user, api, model):
    add(*for_greetings(0, 1), first_mes="First.", alternate_greetings=["I am {{char}}."])
    chat = Chat(api, life="keeper")
    assert "Greeting 2 of 2" in user.post(f"{PAGE}greetings/1/open/{chat.id}/", follow=True).text
    chat.say()
    assert model.requests[-1]["messages"][1]["content"] == "I am Keeper."
    assert b"Scene 1" in model.bodies[-1]
    assert b"Scene 0" not in model.bodies[-1]
    refused = user.post(f"{PAGE}greetings/0/open/{chat.id}/", follow=True).text
    assert "only until you have answered" in refused
    assert "Next greeting" not in refused
    assert chat.messages[0]["text"] == "I am Keeper."
    assert Chat(api, life="keeper").messages[0]["text"] == "First."


def test_lore_follows_its_greeting_when_they_are_reordered(user, api, model):
    life = add(*for_greetings(0, 1, 2), first_mes="Hi, {{user}}.", alternate_greetings=["One.", "Two, {{user}}."])
    begun = Chat(api, life="keeper")
    begun.say()
    user.post(f"{PAGE}greetings/1/use/")
    user.post(f"{PAGE}greetings/0/delete/")
    begun.say("Again")
    assert b"Scene 2" not in model.bodies[-1]
    life.refresh_from_db()
    assert [lore_for(life, [""], greeting=number).split("\n\n")[1:] for number in (0, 1)] == [
        ["Scene 2."],
        ["Scene 0."],
    ]
    data = json.loads(as_card(life, "json"))["data"]
    assert [data["first_mes"], *data["alternate_greetings"]] == ["Two, {{user}}.", "Hi, {{user}}."]


def test_a_lorebook_file_adds_its_entries_once(user):
    def upload(document):
        return user.post(f"{PAGE}lore/upload/", {"book": json_file(document)}, follow=True).text

    life = add(entry("lamp", "Oil."))
    tide = {"key": ["tide"], "keysecondary": ["low"], "selective": True, "selectiveLogic": 2, "content": "High."}
    world = {"entries": {"0": tide | {"order": 7}, "1": {"key": ["tide"], "content": "Off.", "disable": True}}}
    assert "Entries added: 2. Here already: 0." in upload(world)
    assert "Entries added: 0. Here already: 2." in upload(world)
    assert "Entries added: 1." in upload({"spec": "lorebook_v3", "data": {"entries": [entry("fog", "Thick.")]}})
    assert "Entries added: 1." in upload(card(entry("gull", "Loud.")))
    assert "holds no lore entries" in upload(card())
    assert lore_for(life, ["tide lamp"]).endswith("Oil.\n\nHigh.")
    assert lore_for(life, ["low tide"]) == ""
    found = user.get(f"{PAGE}card/", {"q": "THICK"}).text
    assert "Thick." in found
    assert "Loud." not in found


def test_a_pattern_that_cannot_be_read_is_marked_and_refused(user):
    add(entry("/(lamp/", "Oil."))
    assert "cannot be read: /(lamp/" in user.get(f"{PAGE}card/").text
    typed = {"keys": "[a", "content": "Gas.", "insertion_order": 1, "enabled": "on", "use_regex": "on"}
    assert "cannot be read: [a" in user.post(f"{PAGE}lore/new/", typed).text
    assert LoreEntry.objects.count() == 1


def test_the_creators_notes_are_in_the_readers_language(user):
    add(creator_notes="Plain notes.", creator_notes_multilingual={"zh": "请多关照"})
    assert "Plain notes." in user.get(f"{PAGE}card/").text
    assert "请多关照" in user.get(f"{PAGE}card/", headers={"Accept-Language": "zh-CN"}).text


def test_filling_a_form_says_what_it_leaves_and_an_import_brings_it(user):
    source = card(entry("lamp", "Oil."))
    said = "For its avatar, lorebook"
    assert said not in user.post("/settings/lives/new/fill/", {"upload": json_file(card())}).text
    assert said in user.post("/settings/lives/new/fill/", {"upload": json_file(source)}).text
    typed = {"upload": json_file(source), "category": "custom"}
    assert said in user.post("/settings/lives/new/", typed, follow=True).text
    user.post("/settings/lives/import/", {"files": json_file(source)})
    assert LoreEntry.objects.get().card.life == Life.objects.get()
