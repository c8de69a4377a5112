import itertools

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from dsh_web.site import backup
from lives.chat import conversations, replies
from lives.chat.models import Conversation, Message
from lives.memory import search
from lives.memory.models import Memory
from lives.memory.recall import recall_for
from lives.models import Life
from senses.workspace.watching import watch
from tests.lives.chat.conftest import Chat
from tests.support.model import Say

MEMORIES = "/lives/mentor/memories"
PAGE = "/settings/lives/@mentor/memories/"


@pytest.fixture
def talk(model, api):
    api.add_life(memory=True)
    return lambda: Chat(api, life="mentor")


def sent(model):
    return model.requests[-1]["messages"][-1]["content"]


def add(api, *texts, **fields):
    return api.post(MEMORIES, 201, memories=[{"text": text} | fields for text in texts])["memories"]


def found(api, query=""):
    return [memory["text"] for memory in api.get(MEMORIES, q=query)["memories"]]


def consult(api, question, **where):
    api.post("/tools/consult_digital_life", arguments={"id": "mentor", "question": question}, **where)


def test_recall_comes_last_and_each_request_begins_with_the_one_before(model, talk, user):
    talk().say("My dog is called Biscuit.")
    chat = talk()
    chat.say("What are my dogs called?")
    assert "Biscuit" in sent(model)
    chat.say("And my dog's name again?")
    assert sent(model) == "And my dog's name again?"
    for earlier, later in itertools.pairwise(model.bodies[1:]):
        assert later.startswith(earlier.removesuffix(b"]}"))
    assert "Biscuit" in user.get(f"/chat/{chat.id}/").text


def test_search_stems_reads_chinese_and_credits_neighbours(api, talk):
    add(api, "Where were you painting?", "Lisbon.", thread="one")
    add(api, "我养了一只猫，叫团子。", "明天去上海开会")
    assert found(api, "painted") == ["Where were you painting?", "Lisbon."]
    assert found(api, "我的猫叫什么") == ["我养了一只猫，叫团子。"]
    assert found(api, "上海") == ["明天去上海开会"]
    assert found(api, '" OR * NEAR( & !') == []


def test_two_character_words_and_mixed_scripts_are_found(api, talk):
    add(api, "下周用Django重写支付模块", "Redis挂了，订单丢了", "周末去爬山", "ＰＲ已经合并")
    assert found(api, "支付用的是django吗")[0] == "下周用Django重写支付模块"
    assert found(api, "订单") == found(api, "redis怎么了") == ["Redis挂了，订单丢了"]
    assert found(api, "那个pr") == ["ＰＲ已经合并"]


def test_a_named_speaker_comes_first_but_the_life_is_only_addressed(api, talk):
    add(api, "I like tea", speaker="Ana")
    add(api, "Ana, I like tea", speaker="")
    assert found(api, "What does Ana like?")[0] == "I like tea"
    add(api, "coffee beans", speaker="Mentor")
    add(api, "Mentor: coffee beans", speaker="")
    assert found(api, "Mentor, which coffee?")[0] == "Mentor: coffee beans"


def test_what_is_forgotten_while_a_message_waits_is_not_sent(model, talk, api):
    add(api, "The boat is red.", "The boat is old.", "The boat is mine.")
    conversation = Conversation.objects.get(pk=talk().id)
    recalled = recall_for(conversation.life, conversation, "boat")
    Memory.objects.filter(text__contains="red").delete()
    Memory.objects.filter(text__contains="old").update(text="The boat is new.")
    assert [memory.text for memory in recalled.less_forgotten().lines] == ["The boat is mine."]


def test_common_words_together_find_an_old_memory(api, talk, monkeypatch):
    monkeypatch.setattr(search, "MATCHES_A_TERM", 3)
    add(api, "red boat", *["red car", "blue boat"] * 4)
    assert search.search(Life.objects.get(), Memory.objects.all(), "red boat", 3)[0].text == "red boat"


def test_who_may_recall_what(model, api, talk, workspace, tmp_path):
    (other := tmp_path / "other").mkdir()
    watch(str(other))
    add(api, "launch shared")
    talk().say("launch private")
    consult(api, "launch project", cwd=str(workspace))
    consult(api, "launch stray", cwd="/not/watched")

    def recalled():
        return {word for word in ("shared", "private", "project", "stray") if f"launch {word}" in sent(model)}

    consult(api, "launch?", cwd=str(other))
    assert recalled() == {"shared"}
    consult(api, "launch?", cwd="/not/watched/either")
    assert recalled() == {"shared"}
    consult(api, "launch?", cwd=str(workspace))
    assert recalled() == {"shared", "project"}
    theirs = conversations.start(User.objects.create(username="guest"), Life.objects.get())
    replies.write_reply(conversations.send(theirs, "launch?")[1].pk)
    assert recalled() == {"shared", "project", "stray"}


def test_a_consultation_from_a_chat_is_as_private_as_the_chat(model, api, talk, workspace):
    model.script = [Say(calls=[("consult_digital_life", {"id": "mentor", "question": "divorce papers"})])]
    chat = Chat(api)
    chat.say()
    consult(api, "divorce?", cwd=str(workspace))
    assert "papers" not in sent(model)
    assert found(api, "papers")
    Conversation.objects.all().delete()
    assert not found(api, "papers")


def test_the_tools_and_off_the_record(model, api, talk, user):
    chat = talk()
    model.script = [Say(calls=[("remember", {"text": "Likes oolong"})]), Say(calls=[("recall", {"query": "oolong"})])]
    chat.say("Keep that")
    assert "Likes oolong" in sent(model)
    consult(api, "oolong?")
    assert "Likes" not in sent(model)
    user.post(f"/chat/{chat.id}/off-the-record/")
    model.script = [Say(calls=[("remember", {"text": "Likes mate"})])]
    chat.say("And that")
    assert "off the record" in sent(model)
    assert not Memory.objects.filter(conversation=chat.id)
    user.post(f"/chat/{chat.id}/on-the-record/")
    assert Memory.objects.filter(conversation=chat.id).count() == 4


def test_what_is_deleted_leaves_the_index_and_later_requests(model, api, talk):
    first, second = talk(), talk()
    first.say("My dog is Biscuit")
    second.say("My dog?")
    Conversation.objects.filter(pk=first.id).delete()
    second.say("Well?")
    assert b"Biscuit" not in model.bodies[-1]
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            assert not cursor.execute("SELECT rowid FROM memory_index('biscuit')").fetchall()


def test_a_turn_that_no_longer_fits_comes_back(model, talk):
    chat = talk()
    chat.say("My dog is Biscuit")
    Message.objects.filter(pk=chat.say("Nice weather")["id"]).update(turns_left_out=1)
    chat.say("My dog?")
    assert "Biscuit" in sent(model)


def test_a_retry_replaces_the_replys_memory(model, api, talk):
    model.script = ["First", "Second"]
    reply = Message.objects.get(pk=talk().say("Hi")["id"])
    conversations.retry(reply)
    replies.write_reply(reply.pk)
    assert sorted(found(api)) == ["Hi", "Second"]


def test_turning_it_on_takes_in_the_past_but_not_what_was_deleted(model, api):
    assert api.add_life()["memory"] is False
    Chat(api, life="mentor").say("alpha")
    consult(api, "beta")
    assert found(api) == []
    api.call("PATCH", "/lives/mentor", {"memory": True})
    assert sorted(found(api)) == ["Fine.", "Fine.", "alpha", "beta"]
    Memory.objects.all().delete()
    api.call("PATCH", "/lives/mentor", {"memory": False})
    consult(api, "gamma")
    api.call("PATCH", "/lives/mentor", {"memory": True})
    assert sorted(found(api)) == ["Fine.", "gamma"]


def test_pins_are_always_sent_and_the_rest_keeps_to_its_budget(model, api, talk):
    add(api, "Allergic to nuts", pinned=True)
    add(api, *(f"{'filler ' * 500} harbour {number} {'filler ' * 500}" for number in range(30)))
    talk().say("harbour")
    assert "Allergic" in sent(model)
    assert "harbour 29" in sent(model)
    assert len(sent(model)) < 4600


def test_the_api_redacts_edits_deletes_and_refuses_whole(api, talk):
    [memory] = add(api, "The key is sk-" + "a1B2" * 8)
    assert "a1b2" not in str(Memory.objects.values().get()).lower()
    path = f"{MEMORIES}/{memory['id']}"
    assert api.call("PATCH", path, {"text": "kettle", "pinned": True})["pinned"]
    assert (found(api, "key"), found(api, "kettle")) == ([], ["kettle"])
    api.call("DELETE", path)
    api.call("DELETE", path, status=404)
    api.post(MEMORIES, 400, memories=[{"text": "good"}, {"text": " "}])
    api.post(MEMORIES, 413, memories=[{"text": "x"}] * 1001)
    api.post(MEMORIES, 413, memories=[{"text": "x" * 10_001, "pinned": True}])
    assert found(api) == []


def test_the_page_hides_other_accounts_memories_and_pages_turn_memory_on(talk, user):
    talk().say("private words")
    assert "private words" in user.get(PAGE).text
    user.force_login(User.objects.create(username="guest"))
    assert "private words" not in user.get(PAGE, {"q": "private"}).text
    assert user.post(f"{PAGE}{Memory.objects.first().pk}/delete/").status_code == 404
    user.post("/settings/lives/import/", {"files": SimpleUploadedFile("poet.md", b"---\nname: poet\n---\nA poet.")})
    assert Life.objects.get(pk="poet").memory
    assert user.get("/settings/lives/new/").context["form"]["memory"].value()


def test_search_works_after_a_restore(transactional_db, api, talk, tmp_path):
    add(api, "kettle")
    backup.back_up(tmp_path / "backup.zip")
    add(api, "teapot")
    with backup.opened(tmp_path / "backup.zip") as archive:
        backup.restore(archive)
    assert (found(api, "kettle"), found(api, "teapot")) == (["kettle"], [])
