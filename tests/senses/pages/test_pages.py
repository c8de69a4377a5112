import re
from datetime import timedelta
from xml.etree import ElementTree

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.template.loader import render_to_string
from django.utils import timezone

from dsh_web.site.example import make_example
from senses.engine.temperament import PRESETS, VOCABULARY
from senses.history import replay
from senses.history.snapshot import look
from senses.models import CustomTemperament, Mind, SenseSettings, Stimulus
from senses.pages.cards import card_groups
from senses.wording import temperament_files
from voice import tasks
from voice.models import Entry

pytestmark = pytest.mark.usefixtures("clock")

NEW = "/settings/senses/temperaments/new/"
HTMX = {"HX-Request": "true"}
POSE = ("posture", "ears", "tail", "hands", "eyes", "brows", "mouth", "leak")


def drawing(words):
    """The shapes alone. A word in a class name or a label would make two equal drawings look different."""
    svg = ElementTree.fromstring(render_to_string("senses/portrait.html", words))
    return tuple(
        (shape.tag, *(pair for pair in shape.items() if pair[0] != "class" or shape.tag != "g"))
        for part in svg
        for shape in part.iter()
    )


@pytest.mark.parametrize("part", POSE)
def test_every_word_is_drawn_differently(part):
    plain = {name: words[-1] for name, words in VOCABULARY.items()}
    drawings = {drawing(plain | {part: word}) for word in VOCABULARY[part]}
    assert len(drawings) == len(VOCABULARY[part])


def test_why_names_the_causes_and_a_run_can_be_taken_back(clock, api, user):
    for _command in range(6):
        api.send("tool_failed")
    api.send("message")
    clock.shift(20 * 60)
    page = user.get("/senses/")
    assert page.context["summary"] == "Feeling tense: 6 failed commands, 20 minutes ago. Some frustration lingers."
    reasons = dict(page.context["reasons"])
    assert [reason.text for reason in reasons["connection"]] == ["1 message, 20 minutes ago"]
    before, effect = api.reading("affect_core")["valence"], sum(reason.effect for reason in reasons["Mood"])
    ids = ",".join(map(str, Stimulus.objects.exclude(kind="temperament").values_list("pk", flat=True)))
    user.post("/senses/default/retract/", {"retract": ids})
    assert before - api.reading("affect_core")["valence"] == pytest.approx(effect)
    user.post("/senses/default/retract/", {"restore": ids})
    assert api.reading("affect_core")["valence"] == before


def test_a_picked_moment_is_shown_as_it_was(clock, api, user):
    api.send("praise")
    api.tool("sense_unresolved_weight", add="Old loop")
    clock.shift(10 * 86_400)
    api.tool("sense_unresolved_weight", resolve="Old loop")
    page = user.get("/senses/project/", {"at": "2026-11-10T12:01", "span": "week"})
    assert page.context["summary"] == "Feeling bright: 1 word of praise, 1 minute ago. Some pride lingers."
    assert [loop.title for loop, _weight in page.context["loops"]] == ["Old loop"]
    assert [mark.text for mark in page.context["timeline"].marks] == ["1 word of praise"]
    assert [user.get("/senses/", {"at": at}).status_code for at in ("0001-01-01", "soon", "1980-01-01")] == [
        400,
        400,
        200,
    ]


def test_the_hourly_checkpoints_give_the_same_timeline_as_a_replay(mind):
    example = make_example()
    times = [timezone.now() - timedelta(hours=hours) for hours in range(200, -1, -1)]
    assert [state.values for state in replay.states_on_the_hour(example, times)] == [
        state.values for state in replay.states_at(example, times)
    ]


def test_loops_and_reset(api, user):
    user.post("/senses/default/loops/", {"title": "A loop"})
    key = api.reading("unresolved_weight")["unresolved_items"][0]["id"]
    for action, count in (("resolve", 0), ("reopen", 1)):
        user.post("/senses/default/loops/", {action: key})
        assert api.reading("unresolved_weight")["count"] == count
    user.post("/senses/default/reset/")
    assert (api.reading("unresolved_weight")["count"], api.reading("affect_core")["valence"]) == (0, 0.05)


def test_each_action_on_a_loop_has_its_own_address(api, user):
    for action, field, count in (("add", "title", 1), ("resolve", "resolve", 0), ("reopen", "reopen", 1)):
        user.post(f"/senses/default/loops/{action}/", {field: "A loop"})
        assert api.reading("unresolved_weight")["count"] == count
    page = user.post("/senses/default/loops/add/", {"title": "a\0b"}, headers={"Referer": "/senses/"}, follow=True)
    assert "Null characters" in page.text
    assert api.reading("unresolved_weight")["count"] == 1


def test_taking_back_and_restoring_have_their_own_addresses(api, user):
    api.send("praise")
    praise = Stimulus.objects.filter(kind="praise")
    user.post("/senses/default/log/take-back/", {"retract": praise.get().pk})
    assert praise.get().retracted
    user.post("/senses/default/log/restore/", {"restore": praise.get().pk})
    assert not praise.get().retracted


def test_each_action_on_a_workspace_has_its_own_address(user, mind, tmp_path):
    user.post("/settings/senses/workspaces/add/", {"workspace": tmp_path})
    added = Mind.objects.filter(workspace=tmp_path)
    pk = added.get().pk
    address = f"/settings/senses/workspaces/{pk}/"
    form = {f"m{pk}-temperament": "steady"}
    assert 'value="Nowhere"' in user.post(address, form | {f"m{pk}-timezone": "Nowhere"}).text
    user.post(address, form)
    assert added.get().temperament == "steady"
    user.post(f"{address}default/", form)
    assert SenseSettings.load().saved_mind_id == pk
    user.post(f"{address}remove/")
    assert not added.exists()


def test_a_loop_that_was_resolved_long_ago_can_be_reopened(api, user):
    for number in range(7):
        user.post("/senses/default/loops/", {"title": f"<b>Loop {number}"})
        user.post("/senses/default/loops/", {"resolve": f"<b>Loop {number}"})
    front = user.get("/senses/").text
    assert re.findall(r">&lt;b&gt;Loop (\d)</s>", front) == list("65432")
    page = user.get(re.search(r'href="([^"]*/resolved/)"', front)[1]).text
    user.post("/senses/default/loops/", {"reopen": re.search(r'Loop 0</s>\s*<button[^>]* value="([^"]*)', page)[1]})
    assert [loop["title"] for loop in api.reading("unresolved_weight")["unresolved_items"]] == ["<b>Loop 0"]


def test_the_page_shows_the_very_note_that_the_next_turn_gets(api, user):
    assert user.get("/senses/").context["note"] == api.post("/context")["text"]


def test_the_example_week_comes_and_goes_without_a_trace(user, api, settings):
    page = user.post("/example/", follow=True)
    tasks.sweep()
    assert "This is an example" in page.text
    assert page.context["timeline"].marks
    assert "Red again" in user.get("/settings/voice/marks/example/?span=week").text
    assert api.get("/voice")["total"] == 0
    assert not (settings.DSH_HOME / "inner-voice").exists()
    user.post("/example/", {"remove": ""})
    assert (Mind.objects.count(), Entry.objects.count()) == (1, 0)


def test_workspaces_are_added_changed_paused_and_removed(api, user, tmp_path):
    page = "/settings/senses/"
    assert "no folder" in user.post(page, {"form": "watch", "workspace": "/no/such"}).text
    api.send("praise", cwd=str(tmp_path))
    assert str(tmp_path) in user.get(page).context["seen"]
    user.post(f"{page}watch/", {"folder": tmp_path})
    mind = Mind.objects.get(workspace=tmp_path)
    form = {"form": f"m{mind.pk}", f"m{mind.pk}-temperament": "steady", f"m{mind.pk}-timezone": "Asia/Shanghai"}
    user.post(page, form | {"default": "", f"m{mind.pk}-paused": "on"})
    assert api.reading("time_sense")["local_hour"] == 20
    assert api.send("praise")["ignored"] == 1
    user.post(page, form | {"remove": ""})
    assert not Mind.objects.filter(pk=mind.pk).exists()


def test_senses_and_phrases(api, user):
    user.post("/settings/senses/switches/", {"active": ["affect_core"], "praise": "bravo\r\n好样的"})
    assert len(SenseSettings.load().disabled) == 9
    api.send("message", text="好样的！")
    assert user.get("/senses/").text.count('class="panel sense"') == 1
    assert api.reading("affect_core")["label"] == "bright"


@pytest.mark.parametrize("name", PRESETS)
def test_a_temperament_exports_and_imports_back_the_same(user, name):
    exported = user.get(f"/settings/senses/temperaments/{name}.yaml").content
    user.post(
        NEW,
        {"name": "我的", "upload": SimpleUploadedFile("t.yaml", b"\xef\xbb\xbf" + exported.replace(b"\n", b"\r\n"))},
    )
    assert CustomTemperament.objects.get().constants == PRESETS[name].model_dump(mode="json")


def test_every_constant_is_explained():
    for section, value in PRESETS["default"].model_dump().items():
        keys = {f"{section}.{key}" for key in value} if isinstance(value, dict) else {section}
        assert section in temperament_files.EXPLANATIONS or keys <= temperament_files.EXPLANATIONS.keys()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("values: {valence: {tau: 0}}", "values.valence.tau"),
        ("sensitivty: 2", "sensitivty"),
        ("sensitivity: .nan", "sensitivity"),
        ("words: {tail: [wag]}", "is not one of"),
        ("a: [", "not valid YAML"),
        ("- 1", "keys and values"),
    ],
)
def test_a_wrong_constant_is_named(user, text, said):
    assert said in user.post(NEW, {"name": "x", "text": text}).text
    assert said in user.post(NEW, {"text": text}, headers=HTMX).text
    assert not CustomTemperament.objects.exists()


@pytest.mark.parametrize("history", ["debugging", "weekend", "good", "mind:project"])
def test_a_preview_draws_both_and_stores_nothing(api, user, history):
    api.send("rebuke", at="2026-11-10T09:00:00Z")
    old, new = re.findall(
        r' d="(.*?)"', user.post(NEW, {"text": "sensitivity: 3", "history": history}, headers=HTMX).text
    )[:2]
    assert old != new
    assert (Stimulus.objects.count(), CustomTemperament.objects.count()) == (2, 0)


def test_editing_a_temperament_moves_its_minds_from_now_on(api, user):
    user.post(NEW, {"name": "numb", "text": "sensitivity: 1"})
    api.post("/minds", slug="other", temperament="numb")
    user.post(
        f"/settings/senses/temperaments/{CustomTemperament.objects.get().pk}/",
        {"name": "numb", "text": "sensitivity: 0"},
    )
    api.send("rebuke", mind="other")
    assert api.reading("affect_core", "other")["valence"] == 0.05


def test_every_open_loop_is_on_the_page(api, user):
    for number in range(25):
        api.tool("sense_unresolved_weight", add=f"Loop {number}")
    assert user.get("/senses/").text.count('name="resolve"') == 25


def test_a_need_ends_at_the_resting_value_shown_beside_it(clock, mind):
    clock.shift(timedelta(days=30))
    needs = dict(card_groups(look(mind)))["Inside"][1].gauges
    assert [need.value for need in needs] == pytest.approx([need.rest for need in needs], abs=0.01)
