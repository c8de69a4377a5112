import json
from collections import Counter

import zstandard

from senses.models import Stimulus
from tests.support import DATA, json_lines

SESSIONS = DATA / "dsh-sessions"


def demo():
    with zstandard.open(next(SESSIONS.glob("sessions/*/session-demo/*.zstd"))) as file:
        return [json.loads(line) for line in file.read().splitlines()]


def counted():
    return Counter(Stimulus.objects.exclude(kind="temperament").values_list("kind", flat=True))


def test_a_real_session_sent_one_event_at_a_time(api, workspace):
    header, *events = demo()
    for event in events * 2:
        api.post("/harness/dsh/events", header=header | {"cwd": str(workspace)}, events=[event])
    assert counted() == {
        "message": 5,
        "tool_failed": 1,
        "tool_ok": 2,
        "turn_done": 3,
        "turn_stopped": 2,
        "turn_failed": 1,
    }


def test_the_old_format(api, workspace):
    header, *events = json_lines(SESSIONS / "old-format.v0.jsonl")
    events = json.loads(json.dumps(events).replace("sense_face", "bash").replace('"isError": false', '"isError": true'))
    api.post("/harness/dsh/events", header=header | {"cwd": str(workspace)}, events=events)
    assert counted() == {"message": 1, "tool_failed": 1, "turn_done": 1}


def test_a_subagents_prompt_is_not_a_person(api):
    prompt = next(event for event in demo() if event["type"] == "user/message")
    assert api.post("/harness/dsh/events", header={"origin": "subagent"}, events=[prompt])["ignored"] == 1


def test_what_the_reader_cannot_use_is_ignored(api):
    junk = [
        None,
        3,
        [],
        {},
        {"type": "turn/end", "data": {"reason": {"kind": "new"}}},
        {"type": "tool/result", "data": 1},
    ]
    assert api.post("/harness/dsh/events", header={}, events=junk) == {"accepted": 0, "duplicates": 0, "ignored": 6}


def test_the_opening_message_moves_the_note_of_its_own_turn(api):
    data = {"id": "m", "source": {"kind": "user"}, "content": [{"type": "text", "text": "Perfect!"}]}
    assert "bright" in api.post("/context", harness="dsh", native={"type": "user/message", "data": data})["text"]
