"""What a conversation keeps, and what it must not."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from dsh_web.core.errors import Forbidden
from dsh_web.core.models import Endpoint, ModelChoice
from dsh_web.core.tools import Caller
from lives.chat import conversations, replies
from lives.chat.files import Listing, ReadableFiles, Reading, Search
from lives.chat.models import Conversation, Message
from lives.models import Life
from lives.records import delete_life
from senses.models import Mind, Stimulus
from tests.core.test_vendors import steps_of
from tests.support.model import Model, Raw, Refuse, Say, delta
from voice.models import Entry

THOUGHT = "The password is hunter22, so let me use it. " * 5


@pytest.fixture
def talk(model, api):
    def talk(conversation=None):
        conversation = conversation or Conversation.objects.get(pk=api.post("/conversations")["id"])
        reply = conversations.send(conversation, "Hello")[1]
        replies.write_reply(reply.pk)
        return Message.objects.get(pk=reply.pk)

    return talk


@pytest.fixture
def alone(api):
    api.add_life()
    return Conversation.objects.get(pk=api.post("/conversations", life="mentor")["id"])


def retry(reply):
    conversations.retry(reply)
    replies.write_reply(reply.pk)
    reply.refresh_from_db()


def test_stored_reasoning_has_no_secret(model, talk):
    signed = delta(reasoning_details=[{"text": THOUGHT}], tool_calls=[{"id": "a", "function": {"name": "sense_all"}}])
    model.script = [Raw(delta(reasoning=THOUGHT), signed, delta("tool_calls")), Say("Done.", THOUGHT)]
    assert talk().reasoning.startswith("The password is [redacted],")
    assert "hunter22" not in str(list(Message.objects.values()))
    assert model.requests[-1]["messages"][2]["reasoning_details"] == [{"text": THOUGHT}]


def test_what_an_endpoint_sent_goes_back_to_it_alone(model, talk, monkeypatch):
    monkeypatch.setenv("DSH_WEB_MODEL_PROFILE", "generic")
    model.dialect = "lenient"
    model.script = [Say(reasoning="Hm.", calls=[("sense_face", {})]), *steps_of("thought-signature.json")]
    reply = talk()
    talk(reply.conversation)
    sent = model.requests[-1]["messages"]
    assert (reply.text, sent[2]["reasoning_content"]) == ("I feel steady.", "Hm.")
    assert sent[4]["tool_calls"][0]["extra_content"] == {"google": {"thought_signature": "c2lnLW9uZQ=="}}
    with Model() as other:
        other.dialect = "lenient"
        ModelChoice("chat", Endpoint.objects.create(name="other", url=other.url).pk).save()
        talk(reply.conversation)
    assert ("c2lnLW9uZQ==" in str(other.requests), "Hm." in str(other.requests)) == (False, False)


def test_a_retry_that_fails_keeps_the_answer_and_one_that_works_drops_its_rating(model, talk):
    model.script = ["Good.", Refuse(400), "Better."]
    reply = talk()
    conversations.rate(reply, "rebuke")
    counted = Stimulus.objects.filter(kind="rebuke", retracted=False)
    retry(reply)
    assert (reply.text, reply.rating, counted.count(), "earlier reply" in reply.error) == ("Good.", "rebuke", 1, True)
    retry(reply)
    assert (reply.text, reply.rating, counted.count(), reply.error) == ("Better.", "", 0, "")


def test_a_number_that_comes_again_is_a_new_turn(talk):
    first = talk()
    Message.objects.filter(pk=first.pk).delete()
    again = first.conversation.messages.create(pk=first.pk, role="assistant", state="pending", language="en")
    replies.write_reply(again.pk)
    assert Stimulus.objects.filter(kind="turn_done").count() == 2


def test_a_paused_mind_keeps_no_diary(model, talk):
    model.default = Say("Done.", THOUGHT)
    Mind.objects.update(paused=True)
    assert (talk().text, Entry.objects.count()) == ("Done.", 0)


def test_deleting_a_life_during_its_reply(model, talk, alone, monkeypatch):
    monkeypatch.setattr(replies, "count_usage", lambda *_usage: delete_life(Life.objects.get()))
    assert (talk(alone).state, Life.objects.exists()) == ("done", False)


def test_one_rule_for_listing_searching_and_reading(alone, workspace):
    (workspace / ".git").mkdir()
    (workspace / ".gitignore").write_text("local.py")
    hidden = [".env", ".git/config", "id_rsa", "tls.pem", "local.py"]
    for name in [*hidden, "app.py"]:
        (workspace / name).write_text('password = "hunter22"')
    (workspace / "link.txt").symlink_to(workspace / ".env")
    alone.life.folders = str(workspace)
    shelf = ReadableFiles(alone)
    assert shelf.list_files(Listing(), Caller())["files"] == [str(workspace / "app.py")]
    assert shelf.list_files(Listing(path=str(workspace)), Caller())["files"] == [str(workspace / "app.py")]
    assert shelf.search_files(Search(query="hunter"), Caller())["matches"] == []
    assert shelf.read_file(Reading(path="app.py"), Caller())["text"] == "password = [redacted]"
    for name in [*hidden, "link.txt"]:
        with pytest.raises(Forbidden):
            shelf.read_file(Reading(path=name), Caller())


def test_attachments_show_keep_their_namesakes_and_can_be_removed(model, user, alone):
    files = [SimpleUploadedFile("a.txt", content) for content in (b"one", b"two")]
    sent = user.post(f"/chat/{alone.pk}/send/", {"text": "Look", "files": files}).text
    assert dict(alone.attachments.values_list("name", "text")) == {"a.txt": "one", "a (2).txt": "two"}
    assert "a (2).txt" in sent
    user.post(f"/chat/attachments/{alone.attachments.get(name='a.txt').pk}/remove/")
    assert alone.attachments.get().text == "two"


def test_a_renamed_life_is_found_and_greets_by_its_new_name(api, user, alone):
    api.call("PATCH", "/lives/mentor", {"name": "Éclair"})
    assert "Hello, this is Éclair" in user.get(f"/chat/{alone.pk}/").text
    assert api.get("/conversations", q="éclair")["conversations"][0]["title"] == "Éclair"
