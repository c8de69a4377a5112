"""Accessible, and no wider than the window. With SCREENSHOTS set to a folder, each page is also saved there."""

import os
import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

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


@pytest.mark.parametrize(
    ("locale", "scheme", "width"), [("en-GB", "light", 1240), ("zh-CN", "dark", 1240), ("zh-CN", "light", 390)]
)
def test_every_page(open_page, pages, locale, scheme, width):
    page = open_page(locale=locale, color_scheme=scheme, viewport={"width": width, "height": 800})
    findings, seen = [], 0
    for url in pages:
        answer = page.request.get(url)
        if (answer.ok or url == "/nowhere/") and "<!doctype" in answer.text():
            seen += 1
            page.goto(url)
            expect(page.locator(STILL_LOADING)).to_have_count(0)
            for found in Axe().run(page).response["violations"]:
                if found["impact"] in ("serious", "critical"):
                    findings.append((url, found["id"], found["nodes"][0]["html"], found["nodes"][0]["failureSummary"]))
            if page.evaluate("document.documentElement.scrollWidth") > width:
                findings.append((url, "too wide"))
            if folder := os.environ.get("SCREENSHOTS"):
                name = re.sub(r"\W+", "-", f"{locale}-{width}{url}")
                page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)
    assert seen > 25
    assert not findings, "\n".join(map(str, findings))
