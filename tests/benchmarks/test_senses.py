import itertools
import json
import shutil
import subprocess
import time
from datetime import UTC, datetime, timedelta

import psutil

from senses.models import Stimulus
from senses.perception.hearing import hear
from senses.workspace.scan import scan
from tests.benchmarks.measuring import medians, opening, seed, sense_all, signed_in
from tests.support import DATA, ROOT, json_lines
from tests.support.work import edit, shell

GITIGNORE = "\n".join(
    [
        *("# Python", "__pycache__/", "*.py[cod]", "*$py.class", "*.so", ".Python", "build/", "dist/", "eggs/"),
        *("*.egg-info/", "*.egg", "MANIFEST", "*.manifest", "*.spec", "pip-log.txt", "htmlcov/", ".tox/", ".coverage"),
        *(".coverage.*", "coverage.xml", "*.cover", ".hypothesis/", ".pytest_cache/", "*.mo", "*.pot", "db.sqlite3"),
        *("local_settings.py", "docs/_build/", "/site", ".mypy_cache/", ".env", ".env.*", "!.env.example", "venv/"),
        *("# Node", "node_modules/", "*.log", "npm-debug.log*", "yarn-error.log*", "*.pid", "*.tsbuildinfo", "*.tgz"),
        *("report.[0-9]*.[0-9]*.json", ".next/", ".yarn/*", "!.yarn/patches", "**/generated/**", "/static/**/*.map"),
        *("# Editors", ".idea/", ".vscode/*", "!.vscode/settings.json", "*.sw[op]", "*~", ".DS_Store", "._*"),
    ]
)
KEPT_NAMES = [
    *("views_{}.py", "test_{}.py", "Button{}.tsx", "index.{}.js", "{}.module.css", "README-{}.md", "data_{}.json"),
    *("icon-{}@2x.png", "说明 {}.txt", "handler_{}.go", "Makefile{}"),
]
IGNORED_NAMES = ["views_{}.pyc", "server-{}.log", ".notes{}.swp", "draft{}.md~"]

TICK = """
from senses import tasks
from tests.benchmarks.measuring import medians
def tick():
    Mind.objects.update(unsettled=True)
    tasks.sample_pulse()
    tasks.settle()
print(*medians(tick, rounds=5))
"""


def test_reading(new_app, compare):
    short, long = new_app("short").start(), new_app("long").start()
    for app, older in ((short, 1000), (long, 1_000_000)):
        seed(app, f"stimuli({older}, 365, 1.1); seeds.stimuli(1000, 1)")
    read, ping, later = medians(sense_all(short), lambda: short.get("/ping"), sense_all(long), rounds=301)
    compare("sense_all / a route that does nothing", read, ping, 2)
    compare("sense_all after 1,000,000 older stimuli / after 1,000", later, read, 1.2)


def make_project(root, folders):
    """A hundred files in each folder, no two with the same name. Returns how many of them are not ignored."""
    (root / ".gitignore").write_text(GITIGNORE)
    for folder in range(folders):
        place = root / f"package{folder // 50}" / f"module{folder}"
        place.mkdir(parents=True)
        for number in range(100):
            names = IGNORED_NAMES if number < 3 else KEPT_NAMES
            (place / names[(folder + number) % len(names)].format(f"{folder}_{number}")).touch()
    return 97 * folders + 1


def test_scanning(workspace, compare):
    kept = make_project(workspace, 2000)
    find = ["find", workspace, "-printf", "%T@"]
    times = medians(
        lambda: scan(workspace, 0, time.time()), lambda: subprocess.run(find, stdout=subprocess.DEVNULL), rounds=5
    )
    assert scan(workspace, 0, 0).file_count == kept
    compare("Scanning 200,000 files / find", *times, 2)
    shutil.rmtree(workspace)


def test_a_months_timeline(app, compare, report):
    seed(app.start(), "stimuli(100_000, 30)")
    with signed_in(app) as browser:
        month = opening(browser, "/senses/?span=month")
        compare("A month's timeline over 100,000 stimuli / Home", *medians(month, opening(browser, "/")), 10)
        report("The size of that page", len(month().content) / 1000, 200, "KB")


def test_taking_in_events(api, mind, compare):
    def batch():
        return [{"id": f"{time.time_ns()}-{number}", "kind": "tool_ok"} for number in range(1000)]

    def bare():
        now = datetime.now(UTC)
        Stimulus.objects.bulk_create(Stimulus(mind=mind, event_id=e["id"], kind=e["kind"], at=now) for e in batch())

    times = medians(lambda: api.post("/events", events=batch()), bare, rounds=21)
    assert Stimulus.objects.filter(kind="tool_ok").count() == 44_000
    compare("Taking in 1,000 events / bulk_create", *times, 3)


def test_taking_in_tool_calls_with_their_output(api, mind, compare):
    """Of each five calls, one is a check, one an edit, one a read and two other commands. No two are the same."""
    runs = json_lines(DATA / "runners.jsonl")
    source = (ROOT / "senses" / "models.py").read_text("utf-8")

    def call(number):
        text = source[number % 1000 :][:2000]
        return [
            shell(runs[number // 5 % len(runs)]["command"], runs[number // 5 % len(runs)]["output"]),
            edit(f"src/{number}.py") | {"output": "Updated."},
            {"kind": "tool_ok", "tool": "read", "path": f"src/{number}.py", "output": text},
            shell(f"grep -rn name{number} src | head -5", text[:400]),
            shell(f"git diff src/{number}.py", text),
        ][number % 5]

    numbers = itertools.count()
    rounds = 11
    batches = [
        json.dumps({"events": [call(n) | {"id": str(n), "session": "one"} for n in itertools.islice(numbers, 1000)]})
        for _round in range(rounds + 1)
    ]

    def bare():
        now = datetime.now(UTC)
        Stimulus.objects.bulk_create(
            Stimulus(mind=mind, event_id=str(n), kind="tool_ok", at=now) for n in itertools.islice(numbers, 1000)
        )

    times = medians(lambda: api.call("POST", "/events", batches.pop()), bare, rounds=rounds)
    assert mind.sessions.get().work.tool_calls == 12_000
    compare("Taking in 1,000 tool events with output / bulk_create", *times, 3)


def test_hearing_a_long_message(compare):
    text = "Move the totals into the cart, and keep the old names. 然后把按钮改成蓝色。\n" * 2000
    times = medians(lambda: hear(text[:100_000]), lambda: hear(text[:1000]))
    compare("Hearing 100,000 characters / 1,000", *times, 10)


def test_a_tick(new_app, compare):
    times = [float(seed(new_app(str(count)), f"minds({count})\n{TICK}")) for count in (200, 20)]
    compare("A tick with 200 minds / with 20", *times, 12)


def test_a_year_of_heavy_use(new_app, report, compare):
    """Each day: 2,000 events, 100 of them diary entries, in ten hours."""

    def live(app, days):
        for day in range(days, 0, -1):
            start = datetime.now(UTC) - timedelta(days=day)
            kinds = ["message", *["tool_ok"] * 13, "tool_failed", "tool_failed", "activity", "activity", "turn_done"]
            events = [
                {"id": f"{day}-{number}", "kind": kind, "at": (start + timedelta(seconds=18 * number)).isoformat()}
                | {"activity": {"level": 0.7}, "reasoning": {"text": "Why is that so, I wonder. " * 9}}.get(kind, {})
                for number, kind in enumerate([*kinds, "reasoning"] * 100)
            ]
            for half in (events[:1000], events[1000:]):
                assert app.post("/events", events=half)["accepted"] == 1000
        seed(app, "stimuli(0, 0)")

    week, year = new_app("week").start(), new_app("year").start()
    live(week, 7)
    live(year, 365)
    compare("sense_all after a year / after a week", *medians(sense_all(year), sense_all(week), rounds=301), 1.2)
    after, before = (psutil.Process(app.server.popen.pid).memory_info().rss / 2**20 for app in (year, week))
    report("Memory after a year / after a week", after / before, 1.2, detail=f"{after:.0f} MB against {before:.0f} MB")
    year.stop()
    report("That year on disk", sum(path.stat().st_size for path in year.home.rglob("*")) / 2**20, unit="MB")
