import pytest

from dsh_web.core.tokens import create_token
from senses.models import Stimulus
from tests.support.api import Api


def test_the_tools_are_listed_with_schemas(api):
    tools = {tool["name"]: tool for tool in api.get("/tools")["tools"]}
    assert len(tools) == 14
    assert tools["consult_digital_life"]["parameters"]["required"] == ["id", "question"]
    assert tools["sense_unresolved_weight"]["parameters"]["properties"]["add"]["type"] == "string"


def test_the_agents_token_cannot_read_the_diary(mind):
    agent = Api(create_token("agent", "agent"))
    assert agent.tool("sense_all")["affect_core"]["label"] == "neutral"
    assert agent.get("/voice", 403)["error"]["code"] == "forbidden"
    assert Api("wrong").get("/tools", 401)["error"]["code"] == "unauthorized"


def test_an_unknown_tool_or_argument_is_named(api):
    assert "sense_body" in api.refusal("/tools/sense_bodi", 404)
    assert "colour" in api.refusal("/tools/sense_body", 400, arguments={"colour": 1})
    assert "nobody" in api.refusal("/tools/sense_body", 404, mind="nobody")


def test_the_same_id_counts_once(api):
    events = [{"id": "a", "kind": "praise"}] * 2 + [{"id": "b", "kind": "reasoning", "text": "short"}]
    assert api.post("/events", events=events) == {"accepted": 1, "duplicates": 1, "ignored": 1}
    assert api.post("/events", events=events) == {"accepted": 0, "duplicates": 2, "ignored": 1}


@pytest.mark.parametrize(
    "bad",
    [
        {"kind": "hug"},
        {"id": ""},
        {"kind": "activity"},
        {"kind": "activity", "level": 2},
        {"kind": "activity", "level": float("nan")},
        {"at": "0001-01-01T00:00:00+14:00"},
        {"at": "2026-11-10T12:00:00"},
        {"at": 1e300},
    ],
)
def test_a_malformed_event_refuses_its_batch(api, bad):
    events = [{"id": "a", "kind": "praise"}, {"id": "b", "kind": "praise"} | bad]
    assert "events[1]" in api.refusal("/events", 400, events=events)
    assert not Stimulus.objects.filter(kind="praise").exists()


def test_a_future_time_is_stamped_on_arrival(clock, api):
    api.send("message", at="9999-12-31T23:59:59+00:00")
    assert api.reading("need_tension")["dialogue_turns"] == 1


def test_limits_are_named(api):
    assert "1,000" in api.refusal("/events", 413, events=[{}] * 1001)
    assert "90 days" in api.refusal("/simulate", 413, minutes=91 * 1440, step=1440)
    assert "5,000" in api.refusal("/simulate", 413, minutes=5000, step=1)
    assert "8 MB" in api.refusal("/context", 413, text="x" * 9_000_000)


@pytest.mark.parametrize("body", ["", "{", "[]", "null", b"\xff\xfe", "[" * 100_000], ids=range(6))
def test_a_body_that_is_not_the_json_asked_for(api, body):
    assert api.call("POST", "/events", body, 400)["error"]["message"]


def test_nul_and_half_surrogates_are_stored_as_replacement_characters(api):
    odd = "a\0b\ud800"
    api.send("reasoning", id=odd, text=odd * 50, cwd=f"/{odd}")
    assert api.tool("sense_unresolved_weight", add=odd)["reading"]["unresolved_items"][0]["title"] == "a\ufffdb\ufffd"
    api.get("/voice", 400, q="\0")


def test_unknown_routes_and_methods_answer_in_json(api):
    assert api.get("/tools/", 404)["error"]["code"] == "not_found"
    assert api.call("PUT", "/tools", status=405)["error"]["code"] == "method_not_allowed"


def test_the_openapi_document_describes_the_routes(api):
    assert "/api/v1/harness/{name}/events" in api.get("/openapi.json")["paths"]
