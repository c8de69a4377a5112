"""Accessible, and no wider than the window. With SCREENSHOTS set to a folder, each page is also saved there."""

import os
import re
from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT

from tests.support import eventually
from tests.support.model import Say
from tests.system.test_doors import urls

REPLY = """先看**现金流**，再谈增长。

| Plan | Months |
|---|---|
| Now | 7 |

```python
def runway(cash, burn):  # in months
    return cash / max(burn, 1) or "none"
```
"""
NOT_OURS_OR_NOT_PAGES = re.compile(r"/admin/|/api/|/sign-in/.|.*\.|/healthz")
#: The classes that htmx sets while it fetches a part of the page and puts it in place.
STILL_LOADING = ".htmx-request, .htmx-swapping, .htmx-settling"
#: For each language, the colour schemes and window widths in which its pages are looked at.
LOOKS = {"en-GB": [("light", 1240)], "zh-CN": [("dark", 1240), ("light", 390)]}
#: Only the violations are sent back. The rest of axe's report is large.
VIOLATIONS = "async () => (await axe.run({resultTypes: ['violations']})).violations"


@pytest.fixture
def pages(model, app, cast):
    app.post("/lives", id="coach", name="Growth coach", category="business", persona="You are a coach.")
    app.post("/tools/sense_unresolved_weight", arguments={"add": "The flaky upload test"})
    calls = [("sense_all", {}), ("consult_digital_life_category", {"category": "business", "question": "Runway?"})]
    model.script = [Say("", "Let me ask.", calls), "先砍成本。", "Raise prices.", REPLY]
    path = f"/conversations/{(chat := app.post('/conversations')['id'])}"
    app.post(f"{path}/messages", text="@mentor 钱还够用多久？")
    eventually(lambda: app.get(path)["messages"][-1]["state"] == "done")
    app.python("from dsh_web.site.example import make_example; make_example()")
    found = [url for url in urls(pk=str(chat)) if not NOT_OURS_OR_NOT_PAGES.match(url)]
    story = app.python("print(Mind.objects.get(slug='example').sessions.exclude(stuck_until=None).first().pk)")
    sessions = ["/senses/example/sessions/", f"/senses/example/sessions/{story}/"]
    return [*found, *sessions, "/senses/example/?span=week", "/settings/lives/category/?name=business", "/nowhere/"]


def is_a_page(page, url):
    answer = page.request.get(url)
    return (answer.ok or url == "/nowhere/") and "<!doctype" in answer.text()


def load(page, url):
    assert page.goto(url).status == (404 if url == "/nowhere/" else 200)
    eventually(lambda: page.evaluate("selector => !document.querySelector(selector)", STILL_LOADING))
    page.evaluate(AXE_SCRIPT)


def faults(page, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    for found in page.evaluate(VIOLATIONS):
        if found["impact"] in ("serious", "critical"):
            first = found["nodes"][0]
            yield found["id"], first["html"], first["failureSummary"]
    if page.evaluate("document.documentElement.scrollWidth") > width:
        yield "too wide"


def save_screenshot(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder, re.sub(r"\W+", "-", name) + ".png"), full_page=True)


def test_every_page(open_page, pages):
    tabs = {locale: open_page(locale=locale) for locale in LOOKS}
    whole_pages = [url for url in pages if is_a_page(tabs["en-GB"], url)]
    findings = []
    for locale, page in tabs.items():
        for url in whole_pages:
            load(page, url)
            for scheme, width in LOOKS[locale]:
                findings += [(url, locale, scheme, width, fault) for fault in faults(page, scheme, width)]
                save_screenshot(page, f"{locale}-{width}{url}")
    assert len(whole_pages) > 25
    assert not findings, "\n".join(map(str, findings))
