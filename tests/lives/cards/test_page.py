import io

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from lives.cards.lore import lore_for
from lives.cards.models import Card, LoreEntry
from lives.models import Life
from tests.lives.cards.conftest import PAGE, add, entry, picture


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
