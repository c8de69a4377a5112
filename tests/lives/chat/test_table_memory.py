from dsh_web.core.models import Endpoint, ModelChoice
from lives.chat import replies
from tests.lives.cards.conftest import add, entry
from tests.lives.chat.conftest import Table
from tests.lives.chat.test_tables import said


def test_at_a_table_each_life_has_only_its_own_memories(model, api):
    for name in ("mentor", "poet"):
        api.add_life(name, memory=True)
    api.post("/lives/mentor/memories", memories=[{"text": "The bakery opens in March."}])
    table = api.post("/conversations", lives=["mentor", "poet"])["id"]
    model.default = lambda body: "Soon, says " + ("mentor" if "You are mentor" in str(body) else "poet")
    for reply in api.post(f"/conversations/{table}/messages", text="When does the bakery open?")["messages"][1:]:
        replies.write_reply(reply["id"])
    assert [("You are mentor" in str(body), "March" in str(body)) for body in model.requests] == [
        (True, True),
        (False, False),
    ]
    remembered = {memory["text"] for memory in api.get("/lives/poet/memories")["memories"]}
    assert remembered == {"When does the bakery open?", "Soon, says poet"}


def test_turning_memory_on_takes_in_what_a_life_was_asked_and_said_at_a_table(table, api):
    table.turn(text="Why?")
    table.turn(text="@poet And you?")
    table.turn("round")
    api.call("PATCH", "/lives/mentor", {"memory": True})
    remembered = {memory["text"] for memory in api.get("/lives/mentor/memories")["memories"]}
    assert remembered == {"Why?", "Answer 1.", "Answer 5."}


def test_lore_reaches_its_own_life_once_and_another_life_can_bring_it_in(model, api):
    always = entry("", "It is 1850.", constant=True)
    keeper = add(entry("lamp", "The lamp burns whale oil."), entry("reef", "The reef is two miles out."), always)
    api.add_life("poet")
    table = Table(api, lives=[keeper.id, "poet"])
    model.default = lambda body: "Mind the reef." if "You are poet" in str(body) else "Aye."
    table.turn(text="Is the lamp lit?")
    table.turn("round")
    table.turn(text=f"@{keeper.id} And the lamp now?")
    counts = [(said(body).count("whale oil"), said(body).count("two miles")) for body in model.requests]
    assert counts == [(1, 0), (0, 0), (1, 1), (0, 0), (1, 1)]
    assert [said(body).count("1850") for body in model.requests] == [1, 0, 1, 0, 1]
    assert "1850" in model.requests[0]["messages"][0]["content"]


def test_lore_is_sent_again_once_its_turn_has_been_left_out(model, api):
    endpoint = Endpoint.objects.create(name="small", url=model.url, model="small", context_tokens=2000)
    ModelChoice.objects.create(purpose="chat", endpoint=endpoint)
    keeper = add(entry("lamp", "The lamp burns whale oil."))
    api.add_life("poet")
    table = Table(api, lives=[keeper.id, "poet"])
    for text in ("Is the lamp lit? " + "first " * 500, "second " * 700, "And the lamp now?"):
        table.turn(text=f"@{keeper.id} {text}")
    assert [said(body).count("whale oil") for body in model.requests] == [1, 0, 1]
