"""Make the README's screenshot again, and the sheet of the portrait's words.

python3 scripts/uv.py run --group dev python -m scripts.screenshots
"""

import json
import tempfile
from pathlib import Path

from tests.support import ROOT
from tests.support.app import App
from tests.support.browser import chromium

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


def main() -> None:
    images = ROOT / "docs" / "images"
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        app = App(Path(folder))
        try:
            page = browser.new_page(viewport={"width": 1240, "height": 1000}, reduced_motion="reduce", bypass_csp=True)
            page.goto(app.start().link)
            page.get_by_role("button", name="Show me an example week").click()
            page.locator("#diary-marks a").first.wait_for()
            page.screenshot(path=images / "senses.png")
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
