"""The model client against each trap of the real APIs."""

import json

import pytest

from dsh_web.core.llm.client import complete
from dsh_web.core.llm.parts import Cause, Interrupted, ModelError, Prompt, Target, Usage
from dsh_web.core.llm.transport import Deadline
from tests.support.app import free_port
from tests.support.model import Raw, Refuse, Say, delta, hang

TOOL = {"name": "look", "description": "", "parameters": {"type": "object"}}
HELLO = {"role": "user", "content": "hi"}


def ask(model, *steps, profile="deepseek", name="small", key="", patience=30, messages=(HELLO,), **prompt):
    model.script, model.dialect = list(steps), profile
    return complete(Target(model.url, name, profile, key), Prompt(list(messages), **prompt), Deadline(patience))


def fragment(arguments, name=None, **fields):
    return delta(tool_calls=[fields | {"function": {"name": name, "arguments": arguments}}])


def test_text_reasoning_calls_and_usage(model):
    reply = ask(model, Say(["a\u2028", "b"], "hm", [("look", {"at": 1}), ("look", {"at": 2})]))
    assert (reply.text, reply.reasoning, reply.usage) == ("a\u2028b", "hm", Usage(11, 7))
    assert [(call.name, json.loads(call.arguments)) for call in reply.calls] == [
        ("look", {"at": 1}),
        ("look", {"at": 2}),
    ]
    assert model.keys == [None]
    assert "temperature" not in model.requests[0]


@pytest.mark.parametrize(
    ("profile", "sent"),
    [
        ("deepseek", {"thinking": {"type": "disabled"}, "max_tokens": 50}),
        ("openai", {"reasoning_effort": "none", "max_completion_tokens": 50}),
        ("ollama", {"reasoning_effort": "none", "max_tokens": 50}),
        ("llama-cpp", {"chat_template_kwargs": {"enable_thinking": False}}),
        ("openrouter", {"reasoning": {"effort": "none"}}),
    ],
)
def test_each_profile_switches_thinking_off_its_own_way(model, profile, sent):
    assert ask(model, profile=profile, thinking=False, max_tokens=50).text == "Fine."
    assert model.requests[0].items() >= sent.items()


def test_the_retired_name_maps_to_its_equivalent(model):
    assert ask(model, name="deepseek-chat").text == "Fine."
    assert (model.requests[0]["model"], model.requests[0]["thinking"]) == ("deepseek-flash", {"type": "disabled"})


@pytest.mark.parametrize(("profile", "back"), [("deepseek", True), ("openai", False)])
def test_reasoning_goes_back_only_where_it_is_wanted(model, profile, back):
    ask(model, profile=profile, tools=[TOOL], messages=[HELLO, {"role": "assistant", "content": "yo"}, HELLO])
    [request] = model.requests
    assert ("reasoning_content" in request["messages"][1]) == back


@pytest.mark.parametrize(
    ("profile", "said", "field", "value"),
    [
        ("deepseek", "The reasoning_content must be passed back", "thinking", {"type": "disabled"}),
        ("ollama", "small does not support tools", "tools", None),
    ],
)
def test_what_the_endpoint_cannot_do_is_left_out_once(model, profile, said, field, value):
    assert ask(model, Refuse(400, said), profile=profile, tools=[TOOL]).text == "Fine."
    assert model.requests[1].get(field) == value


@pytest.mark.parametrize("size", [1, 3, 100])
def test_think_tags_wherever_the_chunks_break(model, size):
    text = "<think>a < b</think>\n\nSo <think> stays."
    reply = ask(model, Say([text[start : start + size] for start in range(0, len(text), size)]))
    assert (reply.reasoning, reply.text) == ("a < b", "So <think> stays.")


def test_an_unclosed_think_tag_is_all_reasoning(model):
    reply = ask(model, Say("<think>so far", finish="length"))
    assert (reply.reasoning, reply.text, reply.cut_off) == ("so far", "", True)


@pytest.mark.parametrize(
    "fragments",
    [
        [fragment('{"a":', "x", index=0, id="1"), fragment("1}", index=0), fragment("{}", "y", index=0, id="2")],
        [fragment('{"a":1}', "x"), fragment("{}", "y")],
        [fragment('{"a"', "x", index=0, id="1"), fragment("", "y", index=1, id="2"), fragment(":1}", index=0)],
    ],
)
def test_tool_calls_without_ids_or_indexes(model, fragments):
    calls = ask(model, Raw(*fragments, delta("stop"))).calls
    assert [(call.name, call.arguments) for call in calls] == [("x", '{"a":1}'), ("y", "{}")]
    assert len({call.id for call in calls}) == 2


def test_half_written_arguments_are_dropped(model):
    assert ask(model, Say(calls=[("look", '{"at": ')], finish="length")).calls == []


def test_comments_nulls_and_an_endpoint_that_does_not_stream(model):
    nulls = delta(content=None, tool_calls=None, reasoning="r")
    assert ask(model, Raw(b": keep-alive\r\n\r\n", {"choices": []}, nulls, delta(content="ok"), "[DONE]")).text == "ok"
    whole = json.dumps({"choices": [{"message": {"content": "whole"}, "finish_reason": "stop"}]}).encode()
    assert ask(model, Raw(whole, kind="application/json")).text == "whole"


@pytest.mark.parametrize(
    "failure",
    [
        Refuse(429),
        Refuse(500),
        Refuse(503),
        Raw(),
        Raw({"error": {"message": "busy"}}),
        Raw(delta("insufficient_system_resource")),
    ],
)
def test_a_transient_failure_is_retried(model, failure):
    assert ask(model, failure, failure).text == "Fine."


@pytest.mark.parametrize(
    ("failure", "cause", "said"),
    [
        (Refuse(400, "bad field sk-secret"), Cause.REQUEST, "bad field …"),
        (Refuse(401, "key sk-secret is wrong"), Cause.ACCOUNT, "API key"),
        (Refuse(402), Cause.ACCOUNT, "balance"),
        (Refuse(422), Cause.REQUEST, "refused"),
        (Raw(delta("content_filter")), Cause.REQUEST, "filter"),
        (Raw("<html>"), Cause.REQUEST, "not a chat completion"),
        (Raw(delta(content="Half")), Cause.TRANSIENT, "broke off"),
        (Raw(delta(content="Half"), delta("error")), Cause.TRANSIENT, "error of its own"),
    ],
)
def test_what_is_not_retried(model, failure, cause, said):
    with pytest.raises(ModelError, match=said) as caught:
        ask(model, failure, key="sk-secret")
    assert (caught.value.cause, len(model.requests)) == (cause, 1)
    assert "sk-secret" not in str(caught.value)


def test_keep_alives_do_not_outlast_the_deadline(model):
    with pytest.raises(ModelError, match="did not finish"):
        ask(model, hang(), patience=0.3)


def test_the_caller_can_give_up(model):
    model.script = [hang()]
    with pytest.raises(Interrupted):
        complete(Target(model.url, "small"), Prompt([HELLO]), Deadline(60, lambda: bool(model.requests)))


def test_an_endpoint_that_is_down(model):
    with pytest.raises(ModelError, match="connection to"):
        complete(Target(f"http://127.0.0.1:{free_port()}", "small"), Prompt([HELLO]), Deadline(30))


def test_a_model_that_must_think_gets_room_for_it(model):
    ask(model, Refuse(400, "Unsupported value: reasoning_effort"), profile="openai", thinking=False, max_tokens=256)
    assert [request["max_completion_tokens"] for request in model.requests] == [256, 2048]


def test_a_proxy_of_an_unknown_kind_is_named(monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "")
    monkeypatch.setenv("all_proxy", f"socks4://127.0.0.1:{free_port()}")
    with pytest.raises(ModelError, match="ALL_PROXY"):
        complete(Target(f"http://127.0.0.2:{free_port()}", "small"), Prompt([HELLO]), Deadline(30))
