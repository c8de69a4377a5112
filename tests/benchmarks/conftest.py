"""`pytest tests/benchmarks` prints each ratio beside its target. Both sides of a ratio are measured in the same run."""

import pytest

ROWS = []


@pytest.fixture
def may_fork():
    """Starts and memory are measured as users meet them."""
    return False


@pytest.fixture
def report():
    """A missed target fails its benchmark, once all of that benchmark's figures are in."""
    missed = []

    def add(work, value, target=None, unit="×", detail=""):
        verdict = "" if target is None else f"{'met' if value <= target else 'MISSED':6} ≤ {target:g}"
        ROWS.append(f"{work:62}{value:9.2f} {unit:3}{verdict:15}{detail}")
        if target is not None and value > target:
            missed.append(ROWS[-1])

    yield add
    assert not missed


@pytest.fixture
def compare(report):
    def add(work, seconds, base, target):
        report(work, seconds / base, target, detail=f"{seconds * 1000:,.1f} ms against {base * 1000:,.1f} ms")

    return add


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("figures")
    for row in ROWS:
        terminalreporter.line(row)


def pytest_addoption(parser):
    parser.addoption("--locomo", metavar="FOLDER", help="the folder that holds LoCoMo's locomo10.json")
    parser.addoption("--embedding", metavar="MODEL@URL", help="an embedding model, and its endpoint's base URL")
