import itertools
import json

import pytest

from dsh_web.core.models import Endpoint, ModelChoice
from lives.chat import replies
from lives.chat.models import Conversation
from lives.models import Consultation
from tests.lives.chat.conftest import Chat
from tests.support import eventually
from tests.support.model import Raw, Refuse, Say, delta, hang

THOUGHT = "I had better look at my own state first. " * 5


def tools_of(request):
    return {tool["function"]["name"] for tool in request["tools"]}


def test_tool_calls_with_thinking_on_and_each_request_begins_with_the_last(model, api, chat):
    model.script = [
        Say("One moment.", THOUGHT, [("sense_all", {}), ("sense_face", {})]),
        Say("Even.", "So."),
        Refuse(400),
    ]
    assert chat.say("How are you?").items() >= {"text": "One moment.\n\nEven.", "state": "done"}.items()
    assert [chat.say("Perfect!")["state"], chat.say("And now?")["state"]] == ["failed", "done"]
    assert len(model.bodies) == 4
    for earlier, later in itertools.pairwise(model.bodies):
        assert later.startswith(earlier.removesuffix(b"]}"))
    assert "mood bright" in model.requests[2]["messages"][-1]["content"]
    assert api.get("/voice")["entries"][0]["raw"] == "I had better look at my own state first."
    assert api.reading("need_tension")["dialogue_turns"] == 3


def test_in_the_main_conversation_a_mention_is_a_hint(model, chat):
    assert chat.say("@mentor hi")["consulted"] == []
    assert "mentioned: mentor" in model.requests[0]["messages"][-1]["content"]
    asks = [("consult_digital_life", {"id": life, "question": "?"}) for life in ("poet", "mentor", "poet")]
    model.script = [Say(calls=asks)]
    assert chat.say("@mentor really")["consulted"] == ["poet", "mentor"]
    assert "tools" not in model.requests[2]


def test_a_standalone_conversation_binds_the_identity_and_only_reads(model, api, alone):
    assert alone.messages[0]["text"] == "Hello, this is Mentor. What is on your mind?"
    model.script = [Say(reasoning=THOUGHT, calls=[("sense_unresolved_weight", {"add": "x"})])]
    alone.say()
    assert [message["content"][:15] for message in model.requests[0]["messages"]] == ["You are mentor.", "Hello"]
    assert tools_of(model.requests[0]) == {
        *("list_digital_lives", "consult_digital_life", "consult_digital_life_category"),
        *("list_files", "search_files", "read_file"),
    }
    assert (api.reading("unresolved_weight")["count"], api.get("/voice")["total"]) == (0, 0)
    assert [api.reading("need_tension", mind)["dialogue_turns"] for mind in ("default", "life-mentor")] == [0, 1]


def test_a_cards_greeting_opens_it(model, api):
    api.add_life(greeting="Mind the rope.")
    Chat(api, life="mentor").say()
    assert model.requests[0]["messages"][1]["content"] == "Mind the rope."


@pytest.mark.parametrize(("poet", "told"), [("A verse.", "A verse."), (Refuse(400, "no poems"), "no poems")])
def test_there_a_mention_is_run_by_the_server_before_the_life_replies(model, user, alone, poet, told):
    model.script = [poet, "My view."]
    reply = alone.say("@mentor, what would @poet say?")
    assert (reply["consulted"], reply["text"]) == (["poet"], "My view.")
    assert model.requests[0]["messages"][0]["content"] == "You are poet."
    assert told in model.requests[1]["messages"][-1]["content"]
    assert told in user.get(f"/chat/{alone.id}/").text


def test_a_mention_of_a_disabled_life_is_shown_as_a_failure(model, api, user, alone):
    api.call("PATCH", "/lives/poet", {"enabled": False})
    alone.say("@poet what do you think?")
    [request] = model.requests
    assert "is disabled" in request["messages"][-1]["content"]
    assert "is disabled" in user.get(f"/chat/{alone.id}/").text


def test_a_lifes_own_model_is_asked_at_the_lives_endpoint(model, api, alone):
    endpoint = Endpoint.objects.create(name="x", url=model.url, profile="deepseek", key="for-lives")
    ModelChoice.objects.create(purpose="lives", endpoint=endpoint)
    alone.say()
    api.call("PATCH", "/lives/mentor", {"model": "large"})
    alone.say("Again")
    assert model.keys == [None, "Bearer for-lives"]


def test_reasoning_that_is_not_sent_back_takes_no_room(model, monkeypatch, alone):
    monkeypatch.setenv("DSH_WEB_MODEL_PROFILE", "ollama")
    model.script, model.dialect = [Say("Noted.", reasoning="Hm. " * 5000)], "ollama"
    alone.say("Remember the number 41")
    alone.say("Which number?")
    assert model.requests[1]["messages"][1]["content"] == "Remember the number 41"


def test_a_life_never_consults_itself(model, alone):
    model.script = [Say(calls=[("consult_digital_life", {"id": "mentor", "question": "?"})])]
    assert alone.say("@mentor hi")["consulted"] == []
    assert not Consultation.objects.exists()


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (("nope", {}), "no tool named"),
        (("sense_all", "{oops"), "not a JSON object"),
        (("sense_all", {"x": 1}), "Wrong"),
        (("sense_unresolved_weight", {"add": " "}), "blank"),
    ],
)
def test_a_bad_call_is_corrected(model, chat, call, told):
    model.script = [Say(calls=[call])]
    assert chat.say()["state"] == "done"
    assert told in model.requests[1]["messages"][-1]["content"]


def test_a_model_that_calls_tools_for_ever_is_stopped(model, chat):
    model.default = Say(calls=[("sense_all", {})])
    assert "8 steps" in chat.say()["error"]
    assert len(model.requests) == 9
    model.default = "Fine."
    assert chat.say("Next")["state"] == "done"


def test_an_error_keeps_the_partial_reply_and_a_retry_replaces_it(model, api, chat):
    model.script = [Raw(delta(content="Half"))]
    reply = chat.say()
    assert (reply["state"], reply["text"], "broke off" in reply["error"]) == ("failed", "Half", True)
    api.post(f"{chat.path}/retry", 202)
    replies.write_reply(reply["id"])
    assert [message["text"] for message in chat.messages] == ["Hello", "Fine."]


def test_a_double_send_makes_one_message(api, user, chat):
    for _twice in range(2):
        api.post(f"{chat.path}/messages", text="Hi")
        user.post("/chat/", {"text": "Hi", "key": "k"})
    api.post(f"{chat.path}/messages", 409, text="Other")
    assert [each.messages.count() for each in Conversation.objects.all()] == [2, 2]


def test_what_is_refused_stores_nothing(api, user):
    chat = Chat(api)
    api.post(f"{chat.path}/messages", 503, text="Hi")
    api.post(f"{chat.path}/messages", 400, text=" ")
    api.post(f"{chat.path}/messages", 413, text="x" * 100_001)
    api.post("/conversations/x/messages", 404, text="Hi")
    assert user.post("/chat/", {"text": "Hi"}, headers={"HX-Request": "true"}).status_code == 503
    assert (chat.messages, Conversation.objects.count()) == ([], 1)
    assert "Add a model" in user.get("/chat/").text


def test_a_long_conversation_is_fitted_by_whole_turns(model, user, alone):
    endpoint = Endpoint.objects.create(name="x", url=model.url, profile="deepseek", model="small", context_tokens=6000)
    ModelChoice.objects.create(purpose="chat", endpoint=endpoint)
    for turn in range(20):
        model.script = [Say(calls=[("list_files", {})])]
        assert alone.say(f"{turn} " + "word " * 200)["state"] == "done"
    openings = [request["messages"][1]["content"] for request in model.requests]
    assert all(request["messages"][0]["content"].startswith("You are mentor.") for request in model.requests)
    assert max(len(json.dumps(request["messages"])) for request in model.requests) < 6000 * 3
    assert 1 < len(set(openings)) < 10
    assert "turns were left out" in user.get(f"/chat/{alone.id}/").text


def test_a_thumb_is_praise_or_rebuke_and_can_be_taken_back(clock, api, user, chat):
    page, valences = f"/chat/replies/{chat.say()['id']}/", []
    for action in ("praise", "praise", "rebuke", "praise", "praise"):
        user.post(page, {"action": action})
        valences.append(api.reading("affect_core")["valence"])
    assert valences[2] < valences[1] == valences[4] < valences[0] == valences[3]


def test_search_rename_export_and_a_deleted_life(api, user, alone, django_user_model):
    alone.say("现金流怎么办")
    api.call("DELETE", "/lives/mentor")
    assert "can only be read" in user.get(f"/chat/{alone.id}/").text
    api.post(f"{alone.path}/messages", 409, text="Hi")
    user.post(f"/chat/{alone.id}/change/", {"title": "Cash"})
    assert [each.title for each in user.get("/chat/all/", {"q": "现金"}).context["page"]] == ["Cash"]
    assert user.get(f"/chat/{alone.id}/export.md").text.endswith("## You\n\n现金流怎么办\n\n## Mentor\n\nFine.\n")
    user.force_login(django_user_model.objects.create(username="other"))
    assert user.get(f"/chat/{alone.id}/").status_code == 404


@pytest.mark.parametrize("how", ["stop", "kill"])
def test_a_restart_in_mid_reply_leaves_a_failed_reply(model, app, how):
    model.default = Say(["So far", *hang().text])
    path = f"/conversations/{app.start().post('/conversations')['id']}"
    app.post(f"{path}/messages", text="Hi")
    eventually(lambda: app.get(path)["messages"][1]["text"])
    getattr(app, how)()
    app.start()
    eventually(lambda: app.get(path)["messages"][1]["state"] == "failed")
    assert app.get(path)["messages"][1]["text"] == "So far"
