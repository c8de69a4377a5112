import itertools
import json

import pytest
from django.contrib.auth.models import User

from dsh_web.core.models import Endpoint, ModelChoice
from lives.chat import replies, tables
from lives.chat.models import Conversation, Message
from lives.models import Consultation, Life, LifeSettings
from senses.models import Stimulus
from tests.lives.chat.conftest import CAST, Chat
from tests.support.model import Refuse, Say
from voice.models import Entry


def said(request):
    return json.dumps(request["messages"])


def test_they_answer_unseen_then_read_each_other_then_are_summed_up(model, api, table):
    assert api.get(table.path)["lives"] == CAST
    assert [reply["life"] for reply in table.turn(text="Why?")] == CAST
    for life, request in zip(CAST, model.requests, strict=True):
        assert [each for each in CAST if each in said(request).lower()] == [life]
        assert request["messages"][1:] == [{"role": "user", "content": "Why?"}]
        assert "tools" not in request
    table.turn("round")
    _system, _question, own, others = model.requests[4]["messages"]
    assert own["content"] == "Answer 2."
    assert '{"from":"Mentor","said":"Answer 1."}' in others["content"]
    assert "Answer 3." in others["content"]
    assert "Answer 4." not in others["content"]
    [summary] = table.turn("summary")
    assert (summary["life"], summary["state"], len(model.requests)) == (None, "done", 7)
    assert not any(f"You are {life}" in said(model.requests[6]) for life in CAST)
    assert all(f"Answer {number}." in said(model.requests[6]) for number in range(1, 7))
    assert [message["move"] for message in table.messages if message["role"] == "user"] == [None, "round", "summary"]


def test_each_life_has_its_own_note_and_each_request_begins_with_its_last(model, table, monkeypatch):
    count = itertools.count()
    monkeypatch.setattr(tables, "mood_note", lambda life: f"[note-{life.id} {next(count)}]")
    table.turn(text="Why?")
    table.turn("round")
    table.turn("summary")
    table.turn(text="@poet and you?")
    table.turn(text="And now?")
    assert "note-" not in said(model.requests[6])
    assert model.requests[3]["messages"][-1]["content"].endswith("[note-mentor 3]")
    for life in CAST:
        bodies = [body for body in model.bodies if f"note-{life}".encode() in body]
        assert len(bodies) == 3 + (life == "poet")
        assert all(f"You are {life}.".encode() in body for body in bodies)
        for earlier, later in itertools.pairwise(bodies):
            assert later.startswith(earlier.removesuffix(b"]}"))


@pytest.mark.parametrize("moody", [False, True])
def test_a_mention_asks_that_life_alone_and_moves_only_its_mind(model, api, user, table, moody):
    Life.objects.update(moody=moody)
    model.script = [Say("Thanks.", "A long thought of its own. " * 20)]
    [reply] = table.turn(text="@poet well done!")
    assert ("mood bright" in said(model.requests[0])) == moody
    assert Stimulus.objects.filter(kind="message").count() == 1
    user.post(f"/chat/replies/{reply['id']}/rebuke/")
    assert set(Stimulus.objects.exclude(kind="temperament").values_list("mind__life", flat=True)) == {"poet"}
    assert {"rebuke", "turn_done"} <= set(Stimulus.objects.values_list("kind", flat=True))
    assert not Entry.objects.exists()
    assert "not at this table" in api.refusal(f"{table.path}/messages", 400, text="@absent hello")
    assert user.get(f"/chat/{table.id}/pick/").text.count('role="option"') == 3


def test_one_failure_loses_no_other_answer_and_is_retried_alone(model, api, user, table):
    model.script = ["Yes.", Refuse(400, "Too spicy"), "No."]
    first = table.turn(text="Why?")
    assert [reply["state"] for reply in first] == ["done", "failed", "done"]
    api.post(f"{table.path}/retry", 202)
    table.write()
    assert [message["text"] for message in table.messages] == ["Why?", "Yes.", "Answer 4.", "No."]
    assert model.bodies[3] == model.bodies[1]
    api.call("POST", f"{table.path}/retry", life="mentor")
    assert [message["state"] for message in table.messages[1:]] == ["pending", "done", "done"]
    api.call("POST", f"{table.path}/retry", status=404, life="absent")
    table.write()
    table.turn("round")
    assert user.post(f"/chat/replies/{first[0]['id']}/retry/", headers={"HX-Request": "true"}).status_code == 409


def test_repeats_a_busy_table_and_stopping(api, table):
    api.post(f"{table.path}/round", 409)
    sent = api.post(f"{table.path}/messages", text="Why?", key="a")
    assert api.post(f"{table.path}/messages", text="Why?", key="a") == sent
    replies.write_reply(sent["messages"][-1]["id"])
    api.post(f"{table.path}/messages", 409, text="And?")
    api.post(f"{table.path}/summary", 409)
    states = [message["state"] for message in api.post(f"{table.path}/stop")["messages"][1:]]
    assert states == ["stopped", "stopped", "done"]
    assert api.post(f"{table.path}/round") == api.post(f"{table.path}/round")


def test_what_cannot_be_a_table(api, user, table):
    for lives in ([], ["poet"], ["poet", "poet"], list("abcdefg")):
        assert "two to six" in api.refusal("/conversations", 400, lives=lives)
    api.post("/conversations", 404, lives=["poet", "nobody"])
    api.post("/conversations", 400, lives=CAST, life="poet")
    page = user.post("/chat/table/", {"lives": ["poet"]}).text
    assert "two to six different" in page
    assert 'value="poet" checked' in page
    assert Conversation.objects.count() == 1
    alone = Chat(api, life="poet")
    assert alone.say()["life"] == "poet"
    api.post(f"{alone.path}/round", 409)


def test_a_table_outlasts_its_lives(api, user, table):
    table.turn(text="Why?")
    api.call("DELETE", "/lives/poet")
    api.add_life("poet", name="Another")
    Life.objects.filter(pk="critic").update(enabled=False)
    api.post(f"{table.path}/messages", 409, text="@critic hello")
    assert [reply["life"] for reply in table.turn("round")] == ["mentor"]
    assert "## Poet\n\nAnswer 2." in user.get(f"/chat/{table.id}/export.md").text
    assert api.get("/conversations", q="@critic")["total"] == 1
    Life.objects.update(enabled=False)
    assert "can only be read" in user.get(f"/chat/{table.id}/").text
    api.call("DELETE", table.path)
    assert not Message.objects.exists()


def test_another_account_cannot_reach_it(client, table):
    client.force_login(User.objects.create_user("other"))
    assert client.get(f"/chat/{table.id}/pick/").status_code == 404
    assert {client.post(f"/chat/{table.id}/{move}/").status_code for move in ("round", "summary")} == {404}


def test_old_turns_are_left_out_but_never_the_one_that_a_round_is_about(model, table):
    endpoint = Endpoint.objects.create(name="small", url=model.url, model="small", context_tokens=2000)
    ModelChoice.objects.create(purpose="chat", endpoint=endpoint)
    table.turn(text="first " * 500)
    table.turn(text="second " * 700)
    table.turn("round")
    assert "first" not in said(model.requests[-1])
    assert "second" in said(model.requests[-1])
    assert Message.objects.last().turns_left_out == 1


def test_a_categorys_answers_are_carried_on(model, api, user, table):
    for number in range(3):
        api.add_life(f"more-{number}")
    LifeSettings(max_batch_size=7).save()
    model.script = [Refuse(400), Refuse(400)]
    page = user.post("/settings/lives/category/?name=business", {"question": "Why?"}).text
    assert "the first six" in page
    batch = Consultation.objects.first().batch
    assert f'value="{batch}"' in page
    carried = user.post("/chat/table/carry-on/", {"batch": batch}, follow=True).context["conversation"]
    assert [reply.state for reply in carried.messages.all()[1:]] == ["done"] * 5 + ["failed"]
    assert len(model.requests) == 7
    user.post(f"/chat/{carried.pk}/round/")
    table.write()
    assert said(model.requests[-1]).count("A quotation from the table") == 5
