"""What the endpoints that people use really send."""

import json

import pytest

from dsh_web.core.llm import failures
from dsh_web.core.llm.client import complete, request_body
from dsh_web.core.llm.parts import Cause, ModelError, Prompt, Target
from dsh_web.core.llm.profiles import PROFILES, guess_profile
from dsh_web.core.llm.transport import Deadline
from dsh_web.core.llm.trial import TOOL, try_endpoint
from dsh_web.core.models import Endpoint
from tests.support import DATA
from tests.support.model import Raw, Refuse, Say, delta

HELLO = [{"role": "user", "content": "Hello"}]


def report(name):
    return (DATA / "reports" / name).read_text("utf-8")


def steps_of(name):
    return [Raw(*(delta(**each) for each in step), delta("stop")) for step in json.loads(report(name))["steps"]]


@pytest.fixture
def target(model):
    model.dialect = "lenient"
    return Target(model.url, "small")


def ask(target, **options):
    return complete(target, Prompt(HELLO, **options), Deadline(10))


@pytest.mark.parametrize("size", [1, 3, 1000])
def test_a_lone_closing_tag_ends_the_reasoning(model, target, size):
    text = report("think-close-only.txt")
    model.script = [Say([text[start : start + size] for start in range(0, len(text), size)])]
    reply = ask(target)
    assert (reply.text.strip(), reply.reasoning.strip()) == ("Call it Crumb.", text.partition("</think>")[0].strip())


@pytest.mark.parametrize(
    "text", ["Close it with `</think>`.", "```\n</think>\n```", "Use <think> and </think>.", "a </"]
)
def test_the_tag_as_a_subject_stays_text(model, target, text):
    model.script = [Say(list(text))]
    assert ask(target).text == text


def test_content_in_parts_and_a_refusal(model, target):
    model.script = [*steps_of("content-parts.json"), Raw(delta("stop", refusal="I will not."))]
    reply = ask(target)
    assert (reply.text, reply.reasoning, ask(target).text) == (
        "Ship on Tuesday.",
        "A short plan will do.",
        "I will not.",
    )


def test_fragments_of_an_opaque_field_are_joined(model, target):
    block = {"type": "reasoning.text", "index": 0}
    pieces = [block | {"text": "One "}, block | {"text": "two."}, block | {"signature": "c2ln"}]
    model.script = [Raw(*(delta(reasoning_details=[piece]) for piece in pieces), delta("stop", content="Yes."))]
    assert ask(target).finish.opaque == {"reasoning_details": [block | {"text": "One two.", "signature": "c2ln"}]}


def test_tools_stay_where_it_is_reasoning_that_must_go(model, target):
    model.script = [Refuse(400, "Function tools with reasoning_effort are not supported for this model")]
    assert ask(target, tools=[TOOL]).finish.without_tools is False
    assert (model.requests[-1]["reasoning_effort"], "tools" in model.requests[-1]) == ("none", True)


def test_a_model_without_tools_answers_and_says_so(model, target):
    model.script = [Refuse(404, "No endpoints found that support tool use.")]
    reply = ask(target, tools=[TOOL])
    assert (reply.text, reply.finish.without_tools) == ("Fine.", True)


@pytest.mark.parametrize(
    ("status", "body", "cause", "words"),
    [
        (429, {"error": {"type": "insufficient_quota"}}, Cause.ACCOUNT, "no balance"),
        (429, {"error": {"code": "credit_balance_exhausted"}}, Cause.ACCOUNT, "no balance"),
        (429, {"error": {"code": "1113"}}, Cause.ACCOUNT, "no balance"),
        (400, {"error": {"code": "Arrearage"}}, Cause.ACCOUNT, "no balance"),
        (400, {"error": {"message": "Your credit balance is too low"}}, Cause.ACCOUNT, "no balance"),
        (422, {"detail": [{"loc": ["body", "stream_options"]}]}, Cause.REQUEST, "stream_options"),
        (301, "", Cause.REQUEST, "has moved"),
        (429, {"error": {"code": "1302", "message": "Slow down"}}, Cause.TRANSIENT, "limiting"),
        (400, [{"error": {"message": "A thought_signature is missing"}}], Cause.REQUEST, "thought_signature"),
        (400, {"error": {"message": "Provider error", "metadata": {"raw": "Too long"}}}, Cause.REQUEST, "Too long"),
    ],
)
def test_each_vendors_refusal(status, body, cause, words):
    error = failures.from_response(status, json.dumps(body).encode())
    assert (error.cause, words in str(error)) == (cause, True)


@pytest.mark.parametrize(
    ("header", "seconds"), [("1.5", 1.5), ("Tue, 10 Nov 2026 12:00:07 GMT", 7), ("nan", 0), ("", 0)]
)
def test_retry_after(clock, header, seconds):
    assert failures.from_response(429, b"", header).wait == seconds


def test_gnomes_proxy_variables(model, monkeypatch):
    """The scripted model stands in for the proxy, so the made-up host is never looked up."""
    monkeypatch.setenv("http_proxy", model.origin)
    monkeypatch.setenv("all_proxy", "socks://127.0.0.1:9/")
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(ModelError, match="HTTP 404"):
        ask(Target("http://models.invalid/v1", "small", key="through"))
    assert model.keys == ["Bearer through"]


@pytest.mark.parametrize("name", sorted(PROFILES.keys() - {"generic"}))
def test_each_preset_turns_thinking_off_and_is_known_by_its_address(name):
    profile = PROFILES[name]
    body = request_body(Target(profile.url, "m", name), Prompt(HELLO, thinking=False))
    assert body.keys() & {"thinking", "enable_thinking", "reasoning", "reasoning_effort", "chat_template_kwargs"}
    assert guess_profile(profile.url) == ("generic" if name == "llama-cpp" else name)


def test_the_trial_tries_a_tool_call_and_its_follow_up(model, target):
    model.script = ["Hi.", *steps_of("thought-signature.json")]
    assert try_endpoint(target).tool_problem == ""
    assert "c2lnLW9uZQ==" in str(model.requests[-1]["messages"][1]["tool_calls"][0])
    model.script = ["Hi.", Say(calls=[("get_time", {})]), Refuse(400, "Something must come back")]
    assert "Something must come back" in try_endpoint(target).tool_problem


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (Raw(b"<!doctype html>\n<p>Welcome</p>", kind="text/html"), "not a chat completion"),
        (Raw(b"\xef\xbb\xbf<!doctype html>", kind="text/html"), "not a chat completion"),
        (Raw(b"It is running", kind="text/plain"), "not a chat completion"),
        (Raw(b": keep-alive\n\n"), "broke off"),
        (Raw({"base_resp": {"status_code": 1008, "status_msg": "insufficient balance"}}), "no balance"),
        (Raw(b'{"status": "up"}', kind="application/json"), "not a chat completion"),
        (Raw(b'{"error": "Unexpected endpoint or method."}', kind="application/json"), "ends in /v1"),
    ],
)
def test_the_trial_names_a_wrong_address(model, target, answer, words):
    model.script = [answer]
    with pytest.raises(ModelError, match=words):
        try_endpoint(target)


def test_a_typed_key_outlives_a_refused_save_and_a_saved_one_is_never_shown(user):
    saved = Endpoint.objects.create(name="Taken", url="http://127.0.0.1:9/v1", key="saved-key")
    typed = {"name": "Taken", "profile": "generic", "url": saved.url, "key": "typed-key"}
    assert 'value="typed-key"' in user.post("/settings/models/new/", typed).text
    for url in (f"/settings/models/{saved.pk}/", f"/admin/core/endpoint/{saved.pk}/change/"):
        assert "saved-key" not in user.get(url).text + user.post(url, typed | {"name": "", "key": ""}).text
