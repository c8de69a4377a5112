"""The real DeepSeek Harness, with the bridge that `connect` installs."""

import signal

import pytest

from tests.benchmarks.measuring import signed_in
from tests.harness.test_hooks import started_for
from tests.support import eventually, need
from tests.support.harness import MessagesModel, real_harness

REASONING = "The tests keep failing and I want to know why. " + "I will look at the time and then run them again. " * 4


@pytest.fixture
def agent(model, app):
    app.run("connect", "dsh")
    with MessagesModel() as scripted:
        yield scripted


def test_a_turn_uses_senses_commands_and_a_life(model, app, agent):
    need("bwrap")
    app.start()
    app.post("/lives", id="mentor", name="创业导师", category="business", persona="You are a mentor.")
    model.default = lambda body: (
        "Watch the cash." if body["messages"][0]["content"] == "You are a mentor." else "（无）"
    )
    agent.script = [
        [("thinking", REASONING), ("sense_time_sense", {})],
        [("bash", {"command": f"exit {code}", "description": "Run the tests"}) for code in (1, 2, 3, 4)],
        [("consult_digital_life", {"id": "mentor", "question": "What now?"})],
        [("text", "They fail.")],
    ]
    with real_harness(app, agent) as harness:
        assert harness.run("Run the tests, then ask @mentor", session_id="one").final_response == "They fail."
        for told in ("day_phase", "[exit code: 4]", "Watch the cash.", "not an order", "mentioned: mentor"):
            assert told in agent.seen
        eventually(lambda: app.get("/minds/default/sessions")["sessions"][0]["turns"])
        assert app.get("/minds/default/sessions")["sessions"][0]["failures"] == 4
        assert app.reading("need_tension")["dialogue_turns"] == 1
        assert app.reading("affect_core")["valence"] < -0.05
        assert app.get("/voice")["entries"][0]["raw"] == "The tests keep failing and I want to know why."

        app.stop()
        agent.script = [[("sense_all", {})], [("text", "Still here.")]]
        assert harness.run("And now?", session_id="one").final_response == "Still here."
        assert "not reachable" in agent.seen


def test_the_tools_appear_once_the_app_is_up(app, agent):
    with real_harness(app, agent) as harness:
        assert harness.run("Hello").final_response == "Done."
        assert "sense_all" not in agent.tools
        app.start()
        eventually(lambda: harness.run("Again") and "sense_all" in agent.tools)


def test_an_app_that_hangs_does_not_stall_the_turn(app, agent):
    app.start()
    with real_harness(app, agent) as harness:
        harness.run("Hello")
        app.server.popen.send_signal(signal.SIGSTOP)
        assert "not an order" in agent.seen
        assert harness.run("Anyone there?", session_id="another").final_response == "Done."
        assert ("Anyone there?" in agent.seen, "not an order" in agent.seen) == (True, False)


def test_a_name_that_an_old_plugin_holds_is_skipped(app, agent):
    (app.home / "old.mjs").write_text(
        "export const inject = ['tools']\n"
        "export const apply = (ctx) => void ctx.tools.register({name: 'sense_body', description: 'old',"
        " parameters: {type: 'object', properties: {}}, output: {schema: {}, render: () => []}, execute: () => ({})})"
    )
    app.start()
    with real_harness(app, agent, {"insert": [{"id": "old", "name": str(app.home / "old.mjs")}]}) as harness:
        harness.run("Hello")
    described = {tool["name"]: tool["description"] for tool in agent.requests[-1]["tools"]}
    assert described["sense_body"] == "old"
    assert "sense_face" in described


def test_a_turn_made_while_the_app_was_down_is_caught_up_once(app, agent):
    app.start()
    with real_harness(app, agent) as harness:
        harness.run("First", session_id="one")
        app.stop()
        agent.script = [[("thinking", REASONING), ("text", "Done.")]]
        harness.run("Second", session_id="one")
    assert [marker.read_text() for marker in app.data.glob("behind/*")] == ['{"harness":"dsh","session":"one"}']
    app.start()
    eventually(lambda: app.get("/voice")["total"])
    assert "Events from past sessions: 0" in app.run("adopt").stdout
    assert app.reading("need_tension")["dialogue_turns"] == 2


def test_with_autostart_the_harness_starts_the_app(app, agent):
    app.start().stop()
    app.run("connect", "dsh", "--autostart")
    try:
        with real_harness(app, agent) as harness:
            eventually(lambda: harness.run("Hello") and "sense_all" in agent.tools)
        assert len(started_for(app)) == 1
    finally:
        for process in started_for(app):
            process.kill()


def test_a_stuck_turn_is_nudged_and_the_mood_follows_the_work(app, agent):
    need("bwrap")
    app.start()
    secret = "hunter2-" + "s3cret"
    test = app.workspace / "test_total.py"
    test.write_text(f"import unittest\nclass Total(unittest.TestCase):\n    def test(self): assert 0, '{secret}'\n")
    command = f"TOKEN={secret} python3 -B -m unittest 2>&1 | tail -8"
    run = [("bash", {"command": command, "description": "Run the tests"})]
    look = [("bash", {"command": "ls", "description": "Look around"})]
    agent.script = [run, run, look, run, run, [("text", "Fixed.")]]
    with real_harness(app, agent) as harness:
        assert harness.run("Fix the total", session_id="one").final_response == "Fixed."
        nudged = [str(request["messages"]).count("failed the same way 4 times") for request in agent.requests]
        assert nudged == [0, 0, 0, 0, 0, 1]
        assert secret in agent.seen

        harness.run("It is still broken", session_id="one")
        with signed_in(app) as browser:
            page = browser.get("/senses/").text
        assert ("unittest failed 4 times" in page, "you said it was still broken" in page) == (True, True)
        tense = app.reading("affect_core")
        assert tense["label"] == "tense"
        assert [loop["title"] for loop in app.reading("unresolved_weight")["unresolved_items"]] == ["unittest is red"]

        test.write_text(test.read_text().replace("assert 0", "assert 1"))
        agent.script = [run, [("text", "Now it passes.")]]
        harness.run("Try again", session_id="one")
        eventually(lambda: app.reading("unresolved_weight")["count"] == 0)
        assert app.reading("affect_core")["valence"] > tense["valence"] + 0.15
    ours = [path for path in app.data.rglob("*") if path.is_file()]
    assert [path for path in [*ours, app.server.log] if secret.encode() in path.read_bytes()] == []
