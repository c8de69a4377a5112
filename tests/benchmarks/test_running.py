import itertools
import json
import statistics
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import httpx
import psutil

from dsh_web.harness import catching_up
from tests.benchmarks.measuring import medians, seconds, sense_all
from tests.harness.test_dsh_reader import demo
from tests.support import eventually


def test_idling(app, report):
    server = psutil.Process(app.start().server.popen.pid)
    sense_all(app)()
    report("Idle CPU, of one core, over two minutes", server.cpu_percent(125), 2, "%")
    report("Idle memory", server.memory_info().rss / 2**20, 120, "MB")


def test_a_warm_start(app, compare):
    def answers():
        with suppress(httpx.TransportError):
            return app.get("/ping") is not None

    def start():
        app.server = app.spawn("serve", "--no-browser", "--port", app.port)
        while not answers():
            time.sleep(0.01)

    app.start().stop()
    subprocess.run([sys.executable, "-m", "django", "startproject", "stock", app.workspace], check=True)
    stock = [sys.executable, "-c", "import django; django.setup()"]
    options = {"cwd": app.workspace, "env": app.env | {"DJANGO_SETTINGS_MODULE": "stock.settings"}, "check": True}
    ours, _stop, theirs = medians(start, app.stop, lambda: subprocess.run(stock, **options), rounds=7)
    compare("A warm start, to the first answer / a stock django.setup()", ours, theirs, 5)


def test_a_hook(app, compare):
    def run(*command):
        prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Hello", "cwd": str(app.workspace)}
        text = json.dumps(prompt | {"session_id": "s", "prompt_id": str(time.time_ns())})
        return subprocess.run(command, input=text, env=app.env, capture_output=True, text=True).stdout

    app.start()
    hook = (Path(sys.executable).with_name("dsh-web"), "hook", "claude-code")
    assert "additionalContext" in run(*hook)
    compare(
        "A prompt's hook / python -c pass", *medians(lambda: run(*hook), lambda: run(sys.executable, "-c", "pass")), 5
    )


def test_a_hook_after_a_tool_call(app, compare):
    def run(*command):
        call = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "pytest | tail"}}
        call |= {"tool_use_id": str(time.time_ns()), "tool_response": {"stdout": "3 passed in 0.1s"}}
        text = json.dumps(call | {"session_id": "s", "prompt_id": "p", "cwd": str(app.workspace)})
        subprocess.run(command, input=text, env=app.env, capture_output=True, text=True)

    app.start()
    hook = (Path(sys.executable).with_name("dsh-web"), "hook", "claude-code")
    times = medians(lambda: run(*hook), lambda: run(sys.executable, "-c", "pass"))
    assert app.get("/minds/default/sessions")["sessions"][0]["tool_calls"] == 42
    compare("A tool call's hook / python -c pass", *times, 4)


def test_adopting(new_app, compare, report):
    def adopt(app):
        process, peak = app.spawn("adopt").popen, 0
        while process.poll() is None:
            peak = max(peak, psutil.Process(process.pid).memory_info().rss)
            time.sleep(0.02)
        assert process.returncode == 0
        peaks.append(peak / 2**20)

    (header, *events), times, peaks = demo(), [], []
    for count in (1000, 100):
        (app := new_app(str(count))).start().stop()
        for number in range(count):
            (folder := app.home / "sessions" / "project" / f"s{number}").mkdir(parents=True)
            lines = [header | {"id": folder.name, "cwd": str(app.workspace)}]
            lines += [event | {"time": event["time"] - number * 3_600_000} for event in events]
            text = "".join(json.dumps(line) + "\n" for line in lines)
            (folder / "session.v4.jsonl").write_text(text.replace('"id": "', f'"id": "{number}-'))
        times.append(seconds(lambda app=app: adopt(app)))
        assert app.python("print(Stimulus.objects.filter(kind='message').count())") == str(5 * count)
    compare("Adopting 1,000 sessions / 100", *times, 12)
    report("Its peak memory", peaks[0] / peaks[1], 1.2, detail="{:.0f} MB against {:.0f} MB".format(*peaks))


def test_thirty_two_clients(app, report):
    def client(number):
        statuses = Counter()
        while time.monotonic() < end:
            event = {"id": f"{number}-{statuses.total()}", "kind": "tool_ok"}
            for path, body in (("/events", {"events": [event]}), ("/tools/sense_all", {"arguments": {}})):
                statuses[app.http.post(path, json=body).status_code] += 1
        return statuses

    app.env |= {"DSH_WEB_PULSE_SECONDS": "5", "DSH_WEB_SETTLE_SECONDS": "5"}
    app.start()
    end, late = time.monotonic() + 60, 0
    with ThreadPoolExecutor(32) as pool:
        clients = pool.map(client, range(32))
        while time.monotonic() < end:
            late += app.http.get(f"{app.url}/healthz").status_code != 200
            time.sleep(1)
        statuses = sum(clients, Counter())
    report("32 clients for a minute: errors", statuses.total() - statuses[200], 0, "", f"of {statuses.total():,}")
    report("Health checks that found a 5 s tick late", late, 0, "")


def write_log(path, workspace, megabytes, first=0):
    """A Claude Code transcript of tool calls with 10 KB of output each."""
    now = datetime.now(UTC) - timedelta(hours=1)
    with path.open("a") as file:
        for number in range(first, first + max(1, 100 * megabytes)):
            result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": f"line {number}\n" * 1000}
            line = {"type": "user", "uuid": f"u{number}", "promptId": "p", "cwd": str(workspace)}
            at = (now + timedelta(milliseconds=number)).isoformat()
            print(json.dumps(line | {"timestamp": at, "message": {"content": [result]}}), file=file)


def test_the_note_during_a_catch_up(app, compare):
    def slow_note():
        times = [seconds(lambda: app.post("/context")) + (time.sleep(0.05) or 0) for _note in range(60)]
        return statistics.quantiles(times, n=20)[-1]

    def calls():
        return sum(each["tool_calls"] for each in app.get("/minds/default/sessions")["sessions"])

    write_log(log := app.folder / "long.jsonl", app.workspace, 100)
    app.start()
    idle = slow_note()
    app.post("/harness/claude-code/events", events=[{"hook_event_name": "SessionStart", "transcript_path": str(log)}])
    eventually(calls)
    busy = slow_note()
    assert calls() < 10_000
    compare("The note's 95th percentile while 100 MB are caught up / idle", busy, idle, 5)


def test_a_line_added_to_a_followed_log(mind, workspace, tmp_path, compare):
    def grow(log):
        write_log(log, workspace, 0, next(numbers))
        catching_up.follow("claude-code", log)

    numbers = itertools.count(10**6)
    logs = [tmp_path / "long.jsonl", tmp_path / "short.jsonl"]
    for log, megabytes, first in zip(logs, (20, 2), (0, 10**5), strict=True):
        write_log(log, workspace, megabytes, first)
        catching_up.follow("claude-code", log, at_once=False)
    catching_up.catch_up()
    compare("A line added to a log of 20 MB / of 2 MB", *medians(*(partial(grow, log) for log in logs)), 1.2)
    assert mind.stimuli.filter(kind="tool_ok").count() == 2200 + 2 * 42


def test_the_status_line(app, compare):
    def run(*command):
        text = json.dumps({"cwd": str(app.workspace)})
        return subprocess.run(command, input=text, env=app.env, capture_output=True, text=True).stdout

    app.start()
    line = (Path(sys.executable).with_name("dsh-web"), "status-line")
    assert "even" in run(*line)
    times = medians(lambda: run(*line), lambda: run(sys.executable, "-c", "pass"))
    compare("The status line / python -c pass", *times, 4)
