"""The real DeepSeek Harness's web UI, offline."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.support.app import Process, free_port
from tests.support.harness import OUTSIDE

ONLY_ON_THE_WEB = ["desktop-product-telemetry", "product-analytics", "message-feedback", "ui-message-feedback"]

#: What a first visit clicks, and what it then sees.
FIRST_VISIT = {
    "zh-CN": ("继续", "选择工作区", "编辑路径", "打开", "新会话"),
    "en-US": ("Continue", "Choose workspace", "Edit path", "Open", "New session"),
}


@contextmanager
def web_harness(app, model):
    """Gives the address that signs a browser in."""
    patch = app.folder / "web.patch.yml"
    mend = {"insert": [{"id": "expose-picker", "name": str(Path(__file__).with_name("expose_picker.mjs"))}]}
    patch.write_text(json.dumps([*({"id": name, "disabled": True} for name in OUTSIDE + ONLY_ON_THE_WEB), mend]))
    options = ["--profile", "web", "--patch", patch, "--port", str(free_port()), "--no-open"]
    env = app.env | {"DEEPSEEK_BASE_URL": model.origin, "DEEPSEEK_API_KEY": "scripted", "DSH_TELEMETRY_DISABLED": "1"}
    program = Path(sys.executable).with_name("dsh")
    process = Process([program, *options], app.folder / "harness.log", env=env, cwd=app.workspace)
    try:
        yield process.wait_for(r"http://\S+token=\S+(?=\s)")[0]
    finally:
        process.stop()


def open_workspace(page, address, folder):
    """As on a first visit."""
    page.goto(address)
    go_on, choose, edit, confirm, new_session = FIRST_VISIT[page.evaluate("navigator.language")]
    page.get_by_role("button", name=go_on).click()
    page.get_by_text(choose).first.click()
    page.get_by_role("button", name=edit).click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(str(folder))
    page.keyboard.press("Enter")
    page.get_by_role("button", name=confirm, exact=True).click()
    page.get_by_role("treeitem", name=new_session).wait_for()
    page.get_by_role("dialog").wait_for(state="hidden")
