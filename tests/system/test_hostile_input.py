"""The limits, schemathesis, and fuzzing the parsers that we wrote."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path, PurePath

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_web.core.documents import load_yaml
from dsh_web.core.errors import Problem
from dsh_web.core.llm.decoder import Decoder
from dsh_web.core.llm.parts import Finish
from dsh_web.core.markdown import render
from dsh_web.core.redaction import redact
from dsh_web.harness.readers.registry import READERS
from lives.importing import files
from lives.importing.cards import SIGNATURE
from lives.mentions import find_mentions
from senses.models import Stimulus
from senses.perception.own_phrases import default_praise, default_rebuke, find_cue
from tests.harness.test_dsh_reader import demo
from tests.lives.test_importing import BOMB, CARD, png
from tests.support import DATA, json_lines
from tests.support.model import delta
from voice import layout
from voice.excerpts import excerpt
from voice.models import Entry

many = settings(max_examples=300)
PIECES = [
    *(
        "\n",
        "\r\n",
        "  ",
        "---\n",
        "```",
        "`",
        "**",
        "__",
        "[",
        "](",
        "> ",
        "- ",
        "@",
        "＠",
        "a",
        "鱼",
        "。",
        ". ",
        ": ",
        "：",
    ),
    *(
        "- 12:00\n",
        "  raw: ",
        "name:",
        "&a ",
        "*a",
        "!!js ",
        "<<: ",
        "{",
        '"\\ud800"',
        "\ufeff",
        "\u2028",
        "token=",
        "İ",
    ),
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)
NATIVE = {
    "dsh": [
        event
        for event in demo()
        if event["type"] in ("user/message", "assistant/message", "tool/call", "tool/result", "turn/end")
    ],
    **{
        name: [line for path in sorted((DATA / name).iterdir()) for line in json_lines(path)]
        for name in ("claude-code", "codex")
    },
}


def rows_kept():
    return Stimulus.objects.count() + Entry.objects.count()


@st.composite
def damaged(draw, node):
    """The same document, with one part somewhere in it replaced."""
    if not isinstance(node, dict | list) or not node or draw(st.integers(0, 5)) == 0:
        return draw(values)
    key = draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
    node = node.copy()
    node[key] = draw(damaged(node[key]))
    return node


@many
@given(texts)
def test_text_parsers(text):
    assert set(find_mentions(text, {"a": "鱼", "b": "İ"})) <= {"a", "b"}
    found = excerpt(redact(text), 20)
    assert (len(found) <= 20, len(found.splitlines()) <= 1) == (True, True)
    assert find_cue(text, default_praise(), default_rebuke()) in ("", "praise", "rebuke")
    assert "<img" not in render(text)


@many
@given(texts, texts, texts)
def test_a_day_file_takes_an_entry_and_gives_it_back(theirs, line, raw):
    block = layout.render("12:00", "label", line, f"x{raw}")
    merged = layout.merge(theirs, [], {1: block})
    assert len(layout.parse(block)[0]) == 1
    assert layout.merge(merged, [(1, layout.fingerprint(block))], {}).rstrip("\n") == theirs.rstrip("\n")
    layout.parse(merged)


@many
@given(
    st.tuples(st.just("a.md"), texts.map(lambda text: f"---\nname: {text}\n---\nBody".encode()))
    | st.tuples(st.just("a.json"), damaged(CARD).map(lambda card: json.dumps(card).encode()))
    | st.tuples(
        st.just("a.png"),
        st.builds(lambda cut, junk: png(chara=CARD)[:cut] + junk, st.integers(len(SIGNATURE), 600), st.binary()),
    )
)
def test_a_persona_file_is_read_or_refused(file):
    with suppress(Problem):
        files.read_persona(PurePath(file[0]), file[1]).life.full_clean(validate_unique=False, exclude=["mind"])


@many
@given(texts)
def test_yaml_is_read_or_refused(text):
    with suppress(Problem):
        assert not isinstance(load_yaml(text), bool | int | float)


@many
@given(st.sampled_from(list(READERS)), st.data())
def test_a_reader_ignores_what_it_cannot_use(api, mind, harness, data):
    header = data.draw(damaged({"id": "s", "cwd": None, "isSeeded": True, "createdAt": 0}))
    native = data.draw(damaged(data.draw(st.sampled_from(NATIVE[harness]))))
    route = f"/harness/{harness}/events"
    # In a watched folder, or every event would be ignored for that reason alone.
    header = (header if isinstance(header, dict) else {}) | {"cwd": mind.workspace}
    if isinstance(native, dict) and isinstance(native.get("cwd"), str):
        native = native | {"cwd": mind.workspace}
    sent = {"header": header, "events": [native]}
    before = rows_kept()

    tally = api.post(route, **sent)
    assert sum(tally.values()) >= 1
    assert rows_kept() == before + tally["accepted"]

    again = api.post(route, **sent)
    assert again["accepted"] == 0
    assert again["duplicates"] == tally["accepted"] + tally["duplicates"]
    assert rows_kept() == before + tally["accepted"]


@many
@given(st.sampled_from(list(READERS)), st.data())
def test_a_damaged_event_does_not_cost_the_whole_one_after_it(db, harness, data):
    def ids_read(natives):
        return [event.id for event in READERS[harness]({"id": "s", "session": "s", "cwd": "/project"}).read(natives)]

    whole = next(native for native in NATIVE[harness] if ids_read([native]))
    broken = data.draw(damaged(data.draw(st.sampled_from(NATIVE[harness]))))
    assert set(ids_read([whole])) <= set(ids_read([broken, whole]))


@many
@given(
    st.lists(
        damaged(
            delta(content="<think>", tool_calls=[{"index": 0, "function": {"name": "a", "arguments": "{"}}])
            | {"error": None}
        )
        | texts,
        max_size=4,
    ),
    st.integers(1, 50),
)
def test_a_model_stream_ends_or_is_refused(chunks, size):
    data = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks).encode() + b"data: [DONE]\n"
    decoder = Decoder()
    with suppress(Problem):
        events = [event for start in range(0, len(data), size) for event in decoder.feed(data[start : start + size])]
        assert isinstance([*events, *decoder.close()][-1], Finish)


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_CPU"), reason="needs Linux's prlimit")
def test_each_limit_refuses_under_a_cap_on_memory_and_time(model, app):
    app.start().post("/lives", id="a", name="A", category="science", persona="A")
    chat, server = app.post("/conversations")["id"], psutil.Process(app.server.popen.pid)
    server.rlimit(psutil.RLIMIT_DATA, (server.memory_info().data + 600 * 2**20,) * 2)
    server.rlimit(psutil.RLIMIT_CPU, (int(sum(server.cpu_times()[:2])) + 10,) * 2)
    too_large = {
        "/context": {"text": "x" * 9_000_000},
        "/events": {"events": [{}] * 1_000_000},
        "/harness/dsh/events": {"events": [0] * 1001},
        "/simulate": {"minutes": 10**8},
        "/lives": {"id": "b", "name": "B", "category": "science", "persona": "x" * 200_001},
        "/tools/consult_digital_life": {"arguments": {"id": "a", "question": "x" * 100_001}},
        f"/conversations/{chat}/messages": {"text": "x" * 100_001},
    }
    assert {app.http.post(path, json=body).status_code for path, body in too_large.items()} == {413}
    assert app.http.post("/simulate", json={"minutes": 1, "events": [{}] * 1_000_000}).status_code == 413
    assert app.http.post("/events", content=iter([b" " * 2**20] * 9)).status_code == 413
    for name, content in {"bomb.yaml": BOMB, "deep.json": "[" * 10**6, "deep.yaml": "- " * 10**5}.items():
        (app.workspace / name).write_text(content)
    with (app.workspace / "huge.png").open("wb") as file:
        file.truncate(2**32)
    app.program = ("prlimit", "--cpu=20", f"--data={2**29}", *app.program)
    assert app.run("lives", "import", app.workspace, code=1).stdout.endswith("4 failed\n")


def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_schema(model, app):
    app.start()
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{app.url}/api/v1/openapi.json"),
        *("--header", f"Authorization: Bearer {app.token}", "--seed", "1", "--max-examples", "15"),
        *("--checks", "not_a_server_error,response_schema_conformance", "--phases", "coverage,fuzzing"),
        *("--generation-database", "none", "--suppress-health-check", "all", "--request-timeout", "60"),
    ]
    done = subprocess.run(command, capture_output=True, text=True, cwd=app.folder)
    assert done.returncode == 0, done.stdout[-6000:]
    assert "Traceback" not in app.server.output
