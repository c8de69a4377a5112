"""Make the screenshots again, and the sheet of the portrait's words.

python3 scripts/uv.py run --group dev python -m scripts.screenshots
"""

import json
import tempfile
from pathlib import Path

from playwright.sync_api import Browser

from tests.support import ROOT
from tests.support.app import App
from tests.support.browser import chromium
from tests.support.harness import MessagesModel
from tests.support.harness_page import open_workspace, web_harness
from tests.support.work import DONE, edit, red, say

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


def in_the_harness(app: App, browser: Browser, path: Path) -> None:
    """After a session that has gone in circles."""
    app.run("connect", "dsh")
    for step in [say("Fix the total"), *[red(), edit()] * 5, DONE, say("It is still broken")]:
        app.send(session="one", **step)
    with MessagesModel() as model, web_harness(app, model) as address:
        page = browser.new_page(viewport={"width": 1240, "height": 800}, locale="zh-CN", reduced_motion="reduce")
        open_workspace(page, address, app.workspace)
        page.locator("[data-dsh-web-mood=tense]").last.click()
        page.frame_locator("iframe").locator(".timeline").wait_for()
        page.mouse.move(700, 20)
        page.screenshot(path=path)


def main() -> None:
    images = ROOT / "docs" / "images"
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        app = App(Path(folder))
        app.env["HOME"] = folder
        try:
            page = browser.new_page(viewport={"width": 1240, "height": 1000}, reduced_motion="reduce", bypass_csp=True)
            page.goto(app.start().link)
            page.get_by_role("button", name="Show me an example week").click()
            page.locator("#diary-marks a").first.wait_for()
            page.screenshot(path=images / "senses.png")
            in_the_harness(app, browser, images / "harness.png")
            cells = "".join(f"<div>{cell}</div>" for cell in json.loads(app.python(SHEET)))
            page.evaluate("cells => (document.body.innerHTML = cells)", cells)
            page.add_style_tag(
                content="body {display: grid; grid-template-columns: repeat(8, 1fr); padding: 1rem; font-size: 12px;"
                "text-align: center} .portrait.medium {width: 148px; height: 148px}"
            )
            page.locator("body").screenshot(path=images / "portrait-words.png")
        finally:
            app.close()


if __name__ == "__main__":
    main()
