from lives.chat import replies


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
