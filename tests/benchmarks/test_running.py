import json
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from tests.benchmarks.measuring import medians, seconds, sense_all
from tests.harness.test_dsh_reader import demo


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
