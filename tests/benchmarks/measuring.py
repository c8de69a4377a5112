import statistics
import time
from contextlib import contextmanager

import httpx

from tests.support import ROOT


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def medians(*works, rounds=41):
    """They take turns, after one round to warm up, so that a busy moment hits all alike."""
    times = [[seconds(work) for work in works] for _round in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


@contextmanager
def signed_in(app):
    with httpx.Client(base_url=app.url, timeout=120, trust_env=False) as browser:
        browser.get(app.link)
        yield browser


def opening(browser, url):
    return lambda: browser.get(url).raise_for_status()


def sense_all(app):
    return lambda: app.post("/tools/sense_all", arguments={})


def seed(app, call):
    """Run a function of `seeds` against the app's database."""
    return app.python(f"import sys; sys.path.append({str(ROOT)!r}); from tests.benchmarks import seeds; seeds.{call}")
