import json

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from dsh_web.core import limits
from dsh_web.core.tokens import owner
from lives.cards.exporting import as_card
from lives.cards.models import Card
from lives.memory import audiences, keeping
from lives.memory.models import Memory
from lives.models import Consultation, Life
from lives.records import delete_life
from tests.lives.cards.conftest import PAGE, add, card
from tests.lives.test_importing import take


@pytest.fixture
def life(user):
    life = add()
    guest = User.objects.create(username="guest")
    asked = Consultation.objects.create(life=life, question="Which project?")
    threaded = [
        ("", Memory(text="For everyone", pinned=True)),
        ("talk", Memory(text="My secret", user=owner(), speaker="owner")),
        ("talk", Memory(text="Its answer", user=owner())),
        ("", Memory(text="Which project?", consultation=asked)),
        ("", Memory(text="Their secret", user=guest)),
    ]
    keeping.store(life, threaded)
    return life


def texts(memories):
    return set(memories.values_list("text", flat=True))


def test_memories_go_out_only_on_request_and_only_ones_own(life, user, command):
    assert "secret" not in user.get(f"{PAGE}export.json").text + command("lives", "export", "keeper", "--format=json")
    by_page = user.get(f"{PAGE}export.json?memories=on").text
    for exported in (by_page, command("lives", "export", "keeper", "--format=json", "--memories")):
        assert "My secret" in exported
        assert "Their secret" not in exported
    with pytest.raises(CommandError, match="Only a card"):
        command("lives", "export", "keeper", "--memories")


@pytest.mark.parametrize("ending", ["png", "json", "charx"])
def test_they_come_back_no_more_public_than_they_were(life, user, ending):
    exported = user.get(f"{PAGE}export.{ending}?memories=on").content
    before = set(audiences.for_account(life, owner().pk).values_list("text", "speaker", "at", "pinned"))
    delete_life(life)
    guest = User.objects.get(username="guest")
    user.force_login(guest)
    report = user.post("/settings/lives/import/", {"files": SimpleUploadedFile(f"a.{ending}", exported)}).text
    assert "Memories brought back: 4." in report
    life = Life.objects.get()
    assert set(audiences.for_account(life, guest.pk).values_list("text", "speaker", "at", "pinned")) == before
    assert texts(audiences.for_account(life, owner().pk)) == {"For everyone"}
    assert texts(audiences.for_consultation(life, audiences.NOWHERE)) == {"For everyone"}
    assert Memory.objects.get(text="Its answer").place == Memory.objects.get(text="My secret").place + 1


def test_what_is_forgotten_after_an_import_stays_forgotten(life):
    exported = as_card(life, "json", memories_for=owner())
    delete_life(life)
    take("a.json", exported)
    assert Life.objects.get().memory
    Memory.objects.filter(text="My secret").delete()
    assert "here already" in take("a.json", exported).note
    assert b"secret" not in as_card(Life.objects.get(), "json", memories_for=owner())
    assert "secret" not in json.dumps(Card.objects.get().original)


@pytest.mark.parametrize("odd", [7, {"text": " "}, {"text": "x" * 10_001, "pinned": True}, {"text": "a", "at": "soon"}])
def test_damaged_memories_cost_the_card_nothing_else(db, odd):
    sound = {"text": "Sound", "at": "2026-01-02T03:04:05+00:00"}
    listed = [sound, sound | odd if isinstance(odd, dict) else odd]
    outcome = take("a.json", json.dumps(card(extensions={"dsh_web": {"memories": listed}})))
    assert outcome.state == "imported"
    assert "memories were left out" in outcome.note
    assert not Memory.objects.exists()


def test_a_card_that_could_not_be_imported_again_is_refused(life, user, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 500)
    assert "too large to import" in user.get(f"{PAGE}export.charx?memories=on", follow=True).text
