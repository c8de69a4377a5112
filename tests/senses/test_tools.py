import json
import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from dsh_web.core.models import Preferences
from senses.basics.catalogue import SENSES
from senses.models import SenseSettings, Stimulus
from tests.support import DATA

pytestmark = pytest.mark.usefixtures("clock")

PLUGIN_INTERNALS = {
    "time_sense": {"basis", "elapsed_unit"},
    "affect_core": {"elapsed_since_last_read_minutes", "warmth", "perturbation"},
    "need_tension": {"elapsed_since_last_read_minutes", "basis"},
    "expression_bias": {"deficits", "basis"},
    "residue_trace": {"history_size"},
    "body": {"deficits", "basis"},
    "face": {"mask_score", "basis"},
}


@pytest.mark.parametrize("sense", SENSES)
def test_a_reading_has_the_plugins_keys_and_types(api, sense):
    theirs, ours = json.loads((DATA / "plugins" / "sensory" / f"{sense}.json").read_bytes()), api.tool(f"sense_{sense}")
    assert list(ours) == ["sense", "active", "last_read", "reading", "baseline", "drift", "notes"]
    for key in theirs["reading"].keys() - PLUGIN_INTERNALS.get(sense, set()):
        kinds = {type(theirs["reading"][key]), type(ours["reading"][key])}
        assert len(kinds) == 1 or kinds == {int, float}, key


def test_messages_feed_connection_and_files_do_not(api, clock):
    api.send("activity", level=1)
    clock.shift(1800)
    needs = api.reading("need_tension")
    assert needs["connection"]["saturation"] == pytest.approx(0.55 * math.exp(-30 / 240))
    assert needs["stimulation"]["saturation"] > 0.45
    api.send("message", text="a private matter")
    assert api.reading("need_tension")["connection"]["saturation"] == needs["connection"]["saturation"] + 0.08
    assert "private" not in str(list(Stimulus.objects.values()))


def test_a_run_of_failures_weighs_more_each_time_and_its_end_is_a_relief(api):
    valence = 0.05
    for place in range(1, 9):
        api.send("tool_failed")
        valence += 0.025 * min(place, 6) * (-0.9 - valence)
    assert api.reading("affect_core")["valence"] == pytest.approx(valence)
    assert api.reading("affect_core")["label"] == "tense"
    api.send("tool_ok")
    assert api.reading("affect_core")["valence"] == pytest.approx(valence + 0.3 * (0.6 - valence))
    assert api.reading("residue_trace")["dominant_residue"] == "relief"


def test_praise_in_a_message_follows_the_messages_own_effect(api):
    api.send("message", text="太棒了")
    [heard] = api.post("/hear", texts=["太棒了"])["heard"]
    after_message = 0.05 + 0.015 * 0.35
    share = 0.4 * (1 + heard["strength"]) / 2
    assert api.reading("affect_core")["valence"] == pytest.approx(after_message + share * (1 - after_message))


def test_a_loop_gains_weight_and_drags_on_resolution(api, clock):
    for _twice in range(2):
        [loop] = api.tool("sense_unresolved_weight", add="修 bug", note="later")["reading"]["unresolved_items"]
    assert api.reading("need_tension")["resolution"]["saturation"] == pytest.approx(0.5 * (1 - 0.6 * 0.15 / 3))
    clock.shift(2 * 86_400)
    assert api.reading("unresolved_weight")["total_weight"] == pytest.approx(0.39)
    assert loop["id"] in api.refusal("/tools/sense_unresolved_weight", 404, arguments={"resolve": "other"})
    reading = api.tool("sense_unresolved_weight", resolve="修 bug")["reading"]
    assert (reading["count"], reading["resolved_count"]) == (0, 1)


def test_a_failed_call_adds_no_loop(api):
    api.post("/tools/sense_unresolved_weight", 404, arguments={"add": "new", "resolve": "unknown"})
    api.post("/tools/sense_unresolved_weight", 400, arguments={"add": "  "})
    assert api.reading("unresolved_weight")["count"] == 0


def test_only_twenty_loops_are_listed(api):
    for number in range(23):
        reading = api.tool("sense_unresolved_weight", add=f"loop {number}")["reading"]
    assert (len(reading["unresolved_items"]), reading["count"], reading["not_shown"]) == (20, 23, 3)


def test_only_the_agents_own_read_moves_the_changed_mark(api, user):
    user.get("/")
    assert api.reading("body")["changed"]
    assert api.tool("sense_body")["reading"]["changed"]
    assert not api.tool("sense_body")["reading"]["changed"]
    assert api.reading("face")["changed"]


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_the_gist_and_the_note_keep_to_their_sizes(api, language):
    Preferences(language=language).save()
    api.tool("sense_unresolved_weight", add='很长的标题"' * 80)
    for number in range(12):
        api.add_life(f"a-life-with-a-long-name-{number}")
    assert len(json.dumps(api.tool("sense_all"), ensure_ascii=False).encode()) <= 1200
    for text in ("", " ".join(f"@a-life-with-a-long-name-{number}" for number in range(12))):
        assert 100 < len(api.post("/context", text=text)["text"].encode()) <= 400


def test_the_note_tells_of_body_and_face_only_when_they_change(api):
    api.tool("sense_unresolved_weight", add="Flaky test")
    first, second = api.post("/context")["text"], api.post("/context")["text"]
    assert all(word in first for word in ("not an order", "tone neutral", "Flaky test", "Body:", "Face:"))
    assert "Flaky test" in second
    assert "Body:" not in second


def test_without_its_mood_the_note_holds_only_mentions(api):
    SenseSettings.objects.update(mood_in_note=False)
    api.add_life("mentor")
    assert api.post("/context", text="hello")["text"] == ""
    assert api.post("/context", text="@mentor hi")["text"] == "consult_digital_life may help; mentioned: mentor"


def test_fifty_loops_added_at_once_are_all_there(app):

    app.start()
    with ThreadPoolExecutor(50) as pool:
        list(pool.map(lambda n: app.post("/tools/sense_unresolved_weight", arguments={"add": f"loop {n}"}), range(50)))
    assert app.reading("unresolved_weight")["count"] == 50
