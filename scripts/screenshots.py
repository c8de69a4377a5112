"""Make the screenshots again, and the sheet of the portrait's words.

python3 scripts/uv.py run --group dev python -m scripts.screenshots
"""

import json
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import Browser

from tests.support import ROOT
from tests.support.app import App
from tests.support.browser import chromium
from tests.support.harness import MessagesModel
from tests.support.harness_page import open_workspace, web_harness
from tests.support.work import DONE, GREEN, edit, red, say

IMAGES = ROOT / "docs" / "images"
SHEET = """
import json
from django.template.loader import render_to_string
from senses.engine.temperament import VOCABULARY
plain = {name: words[-1] for name, words in VOCABULARY.items()} | {"posture": "upright", "hands": "pockets"}
print(json.dumps([
    render_to_string("senses/portrait.html", plain | {part: word, "size": "medium"}) + f"<br>{part}: {word}"
    for part in ("posture", "ears", "tail", "hands", "eyes", "brows", "mouth", "expression", "leak")
    for word in VOCABULARY[part]
]))
"""


def work_for_a_day(app: App) -> None:
    """Two sessions that end well, and one that is going in circles now."""
    fixing = [say("Fix the total"), red(), edit(), red(), edit(), GREEN, DONE, say("That works, thanks"), edit(), DONE]
    circling = [say("Add the discount"), *[red(), edit()] * 5, DONE, say("It is still broken")]
    now = datetime.now(UTC)
    for hours_ago, steps in ((20, fixing * 4), (6, fixing * 3), (0, circling)):
        for minutes_left, step in zip(range(len(steps), 0, -1), steps, strict=True):
            at = (now - timedelta(hours=hours_ago, minutes=2 * minutes_left - 2)).isoformat()
            app.send(session=f"session-{hours_ago}", at=at, **step)
            app.send("activity", at=at, level=0.2 * (1 + minutes_left % 4))


def in_the_harness(browser: Browser, locale: str, path: Path) -> None:
    with new_app() as app, MessagesModel() as model:
        app.start().run("connect", "dsh")
        work_for_a_day(app)
        with web_harness(app, model) as address:
            page = browser.new_page(viewport={"width": 1240, "height": 860}, locale=locale, reduced_motion="reduce")
            open_workspace(page, address, app.workspace)
            page.locator("[data-dsh-web-mood=tense]").last.click()
            page.frame_locator("iframe").locator(".timeline").wait_for()
            page.mouse.move(700, 20)
            page.screenshot(path=path)


def own_pages(browser: Browser) -> None:
    with new_app() as app:
        page = browser.new_page(viewport={"width": 1240, "height": 1000}, reduced_motion="reduce", bypass_csp=True)
        page.goto(app.start().link)
        page.get_by_role("button", name="Show me an example week").click()
        page.locator("#diary-marks a").first.wait_for()
        page.screenshot(path=IMAGES / "senses.png")
        cells = "".join(f"<div>{cell}</div>" for cell in json.loads(app.python(SHEET)))
        page.evaluate("cells => (document.body.innerHTML = cells)", cells)
        page.add_style_tag(
            content="body {display: grid; grid-template-columns: repeat(8, 1fr); padding: 1rem; font-size: 12px;"
            "text-align: center} .portrait.medium {width: 148px; height: 148px}"
        )
        page.locator("body").screenshot(path=IMAGES / "portrait-words.png")


@contextmanager
def new_app() -> Iterator[App]:
    with tempfile.TemporaryDirectory() as folder, closing(App(Path(folder))) as app:
        app.env["HOME"] = folder
        yield app


def main() -> None:
    with chromium() as browser:
        own_pages(browser)
        in_the_harness(browser, "en-US", IMAGES / "harness.png")
        in_the_harness(browser, "zh-CN", IMAGES / "harness.zh.png")


if __name__ == "__main__":
    main()
