"""Figures from running dsh-sensorium 0.1.1."""

import json

import pytest

from tests.support import DATA, json_lines

TIMELINES = json.loads((DATA / "senses" / "timelines.json").read_text())
NEEDS = ("connection", "stimulation", "resolution")


def test_the_derived_senses_match_all_400_cases(api):
    cases = json_lines(DATA / "senses" / "derived.jsonl")
    assert len(cases) == 400
    for case in cases:
        given = case["given"]
        start = {name: given[name] for name in ("valence", "arousal", "dominance")}
        body = {
            "from": "2026-11-10T01:00:00Z" if given["late_night"] else "2026-11-10T14:00:00Z",
            "start": start | {need: 1 - given[f"{need}_deficit"] for need in NEEDS},
            "events": [{"minute": 0, "kind": "activity", "level": given["activity"]}],
        }
        [row] = api.post("/simulate", minutes=0, idle_minutes=given["idle_minutes"], **body)["rows"]
        read = {sense: state["reading"] for sense, state in row["senses"].items()}
        found = read["affect_core"] | read["expression_bias"] | read["silence_gate"] | read["body"] | read["face"]
        found |= {f"{part}_intensity": read[part]["intensity"] for part in ("body", "face")}
        assert {key: found[key] for key in case["expect"]} == pytest.approx(case["expect"], abs=0.002), given


@pytest.mark.parametrize("name", TIMELINES)
def test_classic_follows_the_plugins_timelines(api, name):
    timeline = TIMELINES[name]
    events = [{"minute": minute, "kind": "message"} for minute in timeline["message_minutes"]]
    for minute in range(0, timeline["minutes"] + 1, 10):
        level = [each["level"] for each in timeline["activity"] if each["from_minute"] <= minute][-1]
        events.append({"minute": minute, "kind": "activity", "level": level})
    rows = api.post("/simulate", temperament="classic", minutes=timeline["minutes"], events=events)["rows"]
    for row, expected in zip(rows, timeline["expect"], strict=True):
        needs = row["senses"]["need_tension"]["reading"]
        found = row | row["senses"]["affect_core"]["reading"] | {need: needs[need]["saturation"] for need in NEEDS}
        assert {key: found[key] for key in expected} == pytest.approx(expected, abs=0.03)
