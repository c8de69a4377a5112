"""Finding memories by meaning, with a scripted embedding model."""

import subprocess
import sys
import zipfile

import pytest

from dsh_web.core.models import DailyUsage, Endpoint, ModelChoice
from lives.chat import replies
from lives.memory import meaning
from lives.memory.embedding import embed_pending
from lives.memory.models import Memory, Vector
from tests.lives.chat.conftest import Chat
from tests.lives.test_memory import MEMORIES, add, consult, found, sent
from tests.support import eventually
from tests.support.model import Raw, Refuse, hang

TOPICS = [("beagle", "pet", "狗"), ("sourdough", "baking"), ("lisbon", "holiday")]
TEXTS = ["We adopted a beagle.", "The sourdough rose.", "Lisbon was sunny."]


def by_topic(text):
    return [3.0 * any(word in text.lower() for word in topic) for topic in TOPICS] + [1.0]


@pytest.fixture
def embedder(model, api, monkeypatch):
    meaning._embedded_once.cache_clear()
    model.embedder = by_topic
    monkeypatch.setenv("DSH_WEB_EMBEDDING_MODEL", "tiny")
    api.add_life(memory=True)
    add(api, *TEXTS)
    embed_pending()
    return model


def test_a_memory_with_none_of_the_words_is_recalled(embedder, api):
    assert found(api, "我的狗") == found(api, "any pet?") == [TEXTS[0]]
    assert set(found(api, "sunny baking")) == set(TEXTS[1:])
    Chat(api, life="mentor").say("How is my pet?")
    assert "beagle" in sent(embedder)
    assert DailyUsage.objects.get(purpose="embedding").input_tokens == len(embedder.embedded)


def test_nothing_is_embedded_until_a_model_is_picked_on_the_page(model, api, user):
    model.embedder = by_topic
    api.add_life()
    add(api, *TEXTS)
    embed_pending()
    assert (found(api, "pet"), model.embedded) == ([], [])

    choice = {"language": "en", "embedding-endpoint": Endpoint.objects.create(name="local", url=model.url).pk}
    assert "Name an embedding model" in user.post("/settings/models/", choice).text
    user.post("/settings/models/", choice | {"embedding-model": "tiny"})
    embed_pending()
    assert found(api, "pet") == [TEXTS[0]]

    user.post("/settings/models/", {"language": "en"})
    embed_pending()
    assert not Vector.objects.exists()


def test_meaning_keeps_to_who_may_recall_what_and_sends_no_secret(embedder, api):
    Chat(api, life="mentor").say("My secret holiday is in Porto. The password is hunter2x9")
    embed_pending()
    consult(api, "Lisbon?")
    assert "sunny" in sent(embedder)
    assert "Porto" not in sent(embedder)
    assert "hunter2x9" not in str(embedder.embedded)


def test_a_table_embeds_its_message_once(embedder, api):
    api.add_life("poet", memory=True)
    table = Chat(api, lives=["mentor", "poet"])
    replies.write_reply(api.post(f"{table.path}/messages", text="My pet?")["messages"][1]["id"])
    assert "beagle" in sent(embedder)
    assert embedder.embedded.count("My pet?") == 1


def test_an_edit_or_a_deletion_takes_the_vector_with_it(embedder, api):
    beagle, bread, _trip = Memory.objects.order_by("pk")
    api.call("PATCH", f"{MEMORIES}/{beagle.pk}", {"text": "We sold the sourdough starter."})
    api.call("DELETE", f"{MEMORIES}/{bread.pk}")
    assert Vector.objects.count() == 1
    embed_pending()
    assert found(api, "baking") == ["We sold the sourdough starter."]


def test_a_memory_that_is_edited_while_it_is_embedded_gets_the_new_vector(embedder, api, monkeypatch):
    [late] = add(api, "A second beagle.")
    real = meaning.embed

    def embed_and_edit(*arguments):
        Memory.objects.filter(pk=late["id"]).update(text="More sourdough.")
        return real(*arguments)

    monkeypatch.setattr(meaning, "embed", embed_and_edit)
    embed_pending()
    assert "More sourdough." in found(api, "baking")


@pytest.mark.parametrize(
    "failure", [Refuse(401), Refuse(404), Raw(b"<html>", kind="text/html"), Raw(b'{"data": []}'), hang()]
)
def test_a_failing_model_leaves_search_by_words_says_so_and_recovers(embedder, api, user, monkeypatch, failure):
    monkeypatch.setattr(meaning, "QUERY_SECONDS", 0.2)
    embedder.embedder = lambda text: failure
    assert found(api, "beagle") == [TEXTS[0]]
    assert found(api, "sourdough") == [TEXTS[1]]
    assert "sourdough" not in embedder.embedded
    assert "found by their words alone" in user.get("/").text

    monkeypatch.setattr(meaning, "QUERY_SECONDS", 60)
    embedder.embedder = by_topic
    embed_pending()
    assert "found by their words alone" not in user.get("/").text
    assert found(api, "pet") == [TEXTS[0]]


def test_a_refused_text_holds_up_no_other(embedder, api):
    embedder.embedder = lambda text: Refuse(400, "too long") if "zzz" in text else by_topic(text)
    add(api, "Another beagle.", "zzz beagle", "A third beagle.")
    embed_pending()
    assert set(found(api, "pet")) == {TEXTS[0], "Another beagle.", "A third beagle."}
    assert found(api, "beagle").count("zzz beagle") == 1
    assert meaning.embedding_warning() == ""


def test_another_model_embeds_everything_again_even_under_the_same_name(embedder, api):
    ModelChoice.objects.create(purpose="embedding", model="other")
    assert found(api, "pet") == []
    embed_pending()
    assert embedder.embedded.count(TEXTS[0]) == 2

    embedder.embedder = lambda text: [0.0, *by_topic(text)]
    assert found(api, "pet") == []
    embed_pending()
    assert found(api, "pet") == [TEXTS[0]]


def test_the_running_app_embeds_by_itself_and_again_after_a_restore(model, app, tmp_path):
    model.embedder = by_topic
    app.env |= model.env | {"DSH_WEB_EMBEDDING_MODEL": "tiny", "DSH_WEB_SETTLE_SECONDS": "1"}
    app.start().post("/lives", id="mentor", name="Mentor", category="business", persona="You are.")
    app.post(MEMORIES, memories=[{"text": text} for text in TEXTS])
    eventually(lambda: found(app, "pet") == [TEXTS[0]])
    app.stop()
    app.run("backup", tmp_path / "backup.zip")
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        assert not [name for name in archive.namelist() if "vector" in name]
    app.run("restore", tmp_path / "backup.zip", "--yes")
    app.start()
    eventually(lambda: found(app, "baking") == [TEXTS[1]])
    assert model.embedded.count(TEXTS[1]) == 2


def test_numpy_is_not_loaded_at_the_start():
    code = "import sys, dsh_web.asgi, dsh_web.urls, lives.memory.tasks; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
