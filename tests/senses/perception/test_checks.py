"""`runners.jsonl` is what real runners printed for small projects, bare and through `tail`, `head` and `grep`."""

import pytest

from senses.perception.calls import Digester, intent_of, outcome_of
from tests.support import DATA, json_lines

RUNS = json_lines(DATA / "runners.jsonl")
DIGEST = Digester("key")


def seen(command, output="", failed=False):
    return outcome_of(DIGEST, intent_of(DIGEST, command=command), output, failed=failed)


def shown(run):
    """The worst of its checks, since some lines build before they test."""
    checks = seen(run["command"], run["output"], run["exit"] != 0)[0].checks
    return min(checks.values(), key=["red", "unknown", "green"].index)


def test_a_bare_run_is_red_or_green():
    bare = [run for run in RUNS if " | " not in run["command"]]
    assert len(bare) > 90
    assert [run["command"] for run in bare if shown(run) != ("green" if run["passes"] else "red")] == []


def test_a_piped_run_is_never_the_wrong_colour_and_a_failure_is_seldom_missed():
    piped = [run for run in RUNS if " | " in run["command"]]
    assert [run["command"] for run in piped if shown(run) == ("red" if run["passes"] else "green")] == []
    failing = [run for run in piped if not run["passes"]]
    assert sum(shown(run) == "red" for run in failing) > 0.9 * len(failing)


@pytest.mark.parametrize(
    ("command", "labels"),
    [
        ("cd api && uv run pytest -x 2>&1 | tail -5", ["pytest"]),
        ("CI=1 timeout 60 npx jest || true", ["jest"]),
        (".venv/bin/python -m pytest tests/", ["pytest"]),
        ("bash -lc 'npm test'", ["npm test"]),
        ("ruff check . && mypy src", ["mypy", "ruff"]),
        ("dotnet test Shop.sln", ["dotnet test"]),
        ("cat pytest.ini", []),
        ('git commit -m "fix pytest"', []),
        ("pip install pytest", []),
        ("pytest --version", []),
        ("cat > notes.md <<EOF\npytest\nEOF", []),
        ("echo 'unclosed", []),
    ],
)
def test_what_is_a_check(command, labels):
    assert sorted(seen(command)[0].checks) == labels


@pytest.mark.parametrize(
    ("command", "output", "exited_badly", "failed"),
    [
        ("grep -rn price src", "", True, False),
        ("diff a b", "1c1\n< a\n---\n> b", True, False),
        ("test -f x", "", True, False),
        ("which cargo", "", True, False),
        ("grep price gone.py", "grep: gone.py: No such file or directory", True, True),
        ("pytest | tail -1", "3 passed, 0 failed in 0.1s", False, False),
        ("pytest | tail -1", "1 failed, 2 passed in 0.1s", False, True),
        ("cat last-run.log", "1 failed, 2 passed in 0.1s", False, False),
    ],
)
def test_what_is_a_failure(command, output, exited_badly, failed):
    assert seen(command, output, exited_badly)[1] is failed


def test_a_piped_check_that_shows_neither_tells_nothing():
    assert seen("pytest | head -1", "collecting ...")[0].checks == {"pytest": "unknown"}


@pytest.mark.parametrize(
    ("label", "output", "state"),
    [
        ("dotnet test", "失败!  - 失败:     1，通过:     4，已跳过:     0，总计:     5，持续时间: 9 ms", "red"),
        ("dotnet test", "已通过! - 失败:     0，通过:     5，已跳过:     0，总计:     5，持续时间: 9 ms", "green"),
        ("dotnet test", "测试摘要: 总计: 5, 失败: 1, 成功: 4, 已跳过: 0, 持续时间: 1.1 秒", "red"),
        ("dotnet test", "测试摘要: 总计: 5, 失败: 0, 成功: 5, 已跳过: 0, 持续时间: 1.1 秒", "green"),
        ("dotnet test", "Test summary: total: 5; failed: 1; succeeded: 4; skipped: 0; duration: 1,1s", "red"),
        ("dotnet test", "Test run summary: Failed!\n  total: 5\n  failed: 1\n  succeeded: 4", "red"),
        ("dotnet test", "Test run summary: Passed!\n  total: 5\n  failed: 0\n  succeeded: 5", "green"),
        ("dotnet build", "    0 个警告\n    1 个错误\n\n已用时间 00:00:01.20", "red"),
        ("dotnet build", "已成功生成。\n    0 个警告\n    0 个错误\n\n已用时间 00:00:01.20", "green"),
        ("javac", "Shop.java:3: 错误: 找不到符号", "red"),
        ("gcc", "shop.c:1:19: 错误：‘total’未声明(在此函数内第一次使用)", "red"),
    ],
)
def test_runners_that_follow_the_language_and_region_of_the_system(label, output, state):
    assert seen(f"{label} 2>&1 | tail -5", output)[0].checks == {label: state}
