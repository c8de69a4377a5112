import sys
import threading

import pytest

from lives.identity import managed_path
from lives.models import Consultation, LifeSettings
from tests.support.harness import MessagesModel
from tests.support.model import Refuse, Say, hang

IDENTITY = "你是导师。{{name}} {% x %}\n\n  Second part."


def consult(api, status=200, id="mentor", question="Well?"):
    return api.post("/tools/consult_digital_life", status, arguments={"id": id, "question": question})


def test_the_identity_is_the_system_prompt_read_at_each_use(model, api, user):
    api.add_life(persona=IDENTITY, tags=["a"], model="large")
    assert consult(api)["result"] == {"id": "mentor", "name": "Mentor", "tags": ["a"], "answer": "Fine."}
    managed_path("mentor").write_text("Changed.")
    consult(api)
    assert model.requests[0]["messages"] == [
        {"role": "system", "content": IDENTITY},
        {"role": "user", "content": "Well?"},
    ]
    assert (model.requests[1]["messages"][0]["content"], model.requests[1]["model"]) == ("Changed.", "large")
    assert "18 tokens" in user.get("/settings/lives/@mentor/").text
    assert api.reading("need_tension", "life-mentor")["dialogue_turns"] == 2


def test_each_refusal(api, request):
    api.add_life()
    api.add_life("asleep", enabled=False)
    assert consult(api, 503)["error"]["code"] == "no_model"
    request.getfixturevalue("model").script = [Refuse(400)]
    assert "Did you mean: mentor" in consult(api, 404, id="mentr")["error"]["message"]
    assert consult(api, 409, id="asleep")["error"]["code"] == "disabled"
    assert "100,000" in consult(api, 413, question="x" * 100_001)["error"]["message"]
    assert consult(api, 502)["error"]["code"] == "model_failed"


def test_a_category_asks_the_best_fitting_at_once_and_survives_failures(model, api, user, monkeypatch):
    monkeypatch.setattr("lives.consultation.DEADLINE_SECONDS", 2)
    for name, tags in {"aa": [], "fails": ["现金流"], "hangs": ["pricing"], "works": ["现金流"]}.items():
        api.add_life(name, category="custom", custom_category="Money", tags=tags, persona=name)
    together = threading.Barrier(3, timeout=30)

    def answer(body):
        together.wait()
        return {"fails": Refuse(400), "hangs": hang(), "works": "Cut costs."}[body["messages"][0]["content"]]

    model.default = answer
    result = api.tool("consult_digital_life_category", category="money", question="现金流和 pricing 怎么办")
    assert [each["answer"] for each in result["answers"]] == ["Cut costs."]
    assert ({each["id"] for each in result["failed"]}, result["not_asked"]) == ({"fails", "hangs"}, 1)
    assert [len(answers) for answers in user.get("/settings/lives/category/?name=Money").context["rounds"]] == [3]


def test_listing_finds_the_best_twenty_enabled(api):
    for number in range(22):
        api.add_life(f"l{number}", enabled=number > 0, description="看现金流" if number == 21 else "")
    listed = api.tool("list_digital_lives")
    assert (listed["total"], len(listed["lives"])) == (21, 20)
    assert [life["id"] for life in api.tool("list_digital_lives", query="现金")["lives"]] == ["l21"]


def test_mood_colours_an_answer_only_if_switched_on_and_comes_last(model, api):
    api.add_life(moody=True)
    consult(api, question="Perfect!")
    consult(api)
    system, question = model.requests[1]["messages"]
    assert system["content"] == "You are mentor."
    assert question["content"].startswith("Well?\n\n[Background")
    assert "mood bright" in question["content"]


def test_a_life_left_alone_is_at_ease(model, clock, api):
    api.add_life()
    consult(api)
    clock.shift(7 * 86_400)
    assert api.reading("need_tension", "life-mentor")["connection"]["saturation"] == pytest.approx(0.5)
    assert api.reading("body", "life-mentor")["posture"] != "slumped"


def test_the_real_dsh_provider(api, monkeypatch, settings):
    LifeSettings(provider="dsh").save()
    api.add_life(persona=IDENTITY)
    with MessagesModel() as scripted:
        monkeypatch.setenv("DSH_WEB_MODEL_URL", f"{scripted.origin}/v1")
        monkeypatch.setenv("DSH_WEB_MODEL", "small")
        scripted.script = [[("text", "Watch the cash.")]]
        assert consult(api)["result"]["answer"] == "Watch the cash."
    [request] = scripted.requests
    assert (request["system"], scripted.tools) == (IDENTITY, set())
    assert Consultation.objects.get().output_tokens == 7
    assert not list(settings.DATA_DIR.glob("subagent-*"))


def test_a_missing_provider_says_what_to_install(model, api, monkeypatch):
    LifeSettings(provider="dsh").save()
    api.add_life()
    monkeypatch.setitem(sys.modules, "deepseek_harness", None)
    assert "deepseek-harness-sdk" in consult(api, 503)["error"]["message"]


def test_an_answer_that_was_cut_off_says_so(model, api):
    api.add_life()
    model.script = [Say("You should never", finish="length")]
    assert consult(api)["result"]["answer"] == "You should never\n\n[The model's reply was cut off.]"
