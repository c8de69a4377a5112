"""dsh-web inside the real DeepSeek Harness's web UI."""

import httpx
import pytest
from playwright.sync_api import expect

from tests.support import eventually
from tests.support.harness import MessagesModel
from tests.support.harness_page import open_workspace, web_harness
from tests.support.server import Scripted
from tests.support.work import red

THINKING = "I wonder what the mentor will say about the runway this time. " * 4


class OtherSite(Scripted):
    def __init__(self, framed):
        self.framed = framed

    def handle(self, http, body):
        http.begin(kind="text/html")
        http.wfile.write(f'<iframe src="{self.framed}"></iframe>'.encode())


@pytest.fixture
def agent(model, app):
    app.env |= model.env | {"DSH_WEB_SETTLE_SECONDS": "1"}
    app.start().run("connect", "dsh")
    app.post("/lives", id="mentor", name="创业导师", category="business", persona="You are a mentor.")
    model.default = lambda body: "Watch **the cash**." if "mentor." in body["messages"][0]["content"] else "有点好奇"
    with MessagesModel() as scripted:
        yield scripted


@pytest.fixture
def page(app, agent, browser):
    with web_harness(app, agent) as address:
        page = browser.new_page(locale="zh-CN", viewport={"width": 1240, "height": 800})
        open_workspace(page, address, app.workspace)
        yield page
        page.context.close()


def open_settings(page, name):
    page.get_by_role("button", name="账号菜单").click()
    page.get_by_role("menuitem", name="设置").click()
    page.get_by_text(name, exact=True).last.click()
    return page.frame_locator(f"iframe[title={name}]")


def test_a_day_in_the_harness(app, agent, page):
    mood = page.locator("[data-dsh-web-mood]").last
    box = page.get_by_role("textbox", name="@ 文件")
    expect(mood).to_have_attribute("data-dsh-web-mood", "neutral")
    drawn = mood.locator("svg.portrait").inner_html()

    agent.script = [
        [("thinking", THINKING), ("consult_digital_life", {"id": "mentor", "question": "?"})],
        [("text", "Asked.")],
    ]
    box.click()
    page.keyboard.type("@chuangye")
    page.get_by_text("创业导师").wait_for()
    page.keyboard.press("Enter")
    page.keyboard.insert_text("谁让你删的")
    page.keyboard.press("Enter")
    expect(page.locator("[data-dsh-web-line]")).to_contain_text("有点好奇")
    assert "@mentor 谁让你删的" in agent.seen
    expect(mood).to_contain_text("你质问它")
    assert mood.locator("svg.portrait").inner_html() != drawn
    page.get_by_role("button", name="已完成").click()
    card = page.locator("[data-dsh-web-card=mentor]")
    expect(card.locator("strong")).to_have_text(["创业导师", "the cash"])

    for _run in range(7):
        app.send(session="other", **red())
    expect(mood).to_contain_text("卡住了")
    expect(page.get_by_text("in project.")).to_be_visible()

    lives = open_settings(page, "数字生命")
    lives.get_by_role("link", name="编辑").click()
    lives.locator("[name=description]").fill("先问现金")
    lives.get_by_role("button", name="保存").click()
    eventually(lambda: app.get("/lives/mentor")["description"] == "先问现金")
    page.get_by_text("小鱼日记", exact=True).last.click()
    diary = page.frame_locator("iframe[title=小鱼日记]")
    diary.get_by_role("link", name="设置", exact=True).click()
    diary.locator("[name=shown_in_harness]").uncheck()
    diary.get_by_role("button", name="保存").click()
    expect(page.locator("[data-dsh-web-line]")).to_have_count(0)
    page.get_by_role("button", name="关闭").last.click()

    mood.click()
    expect(page.frame_locator("iframe[title=感官]").get_by_role("heading", level=1)).to_contain_text("心情")
    page.get_by_role("tab", name="对话面板").click()
    chat = page.frame_locator("iframe[title=对话面板]")
    chat.get_by_role("button", name="创业导师").click()
    expect(chat.locator(".reply")).to_contain_text("创业导师")
    chat.get_by_role("combobox").fill("钱还够吗")
    chat.get_by_role("combobox").press("Enter")
    expect(chat.locator(".reply").last).to_contain_text("Watch the cash.")

    with OtherSite(f"{app.url}/settings/lives/") as other:
        origin = page.url.rstrip("/")
        cookies = {cookie["name"]: cookie["value"] for cookie in page.context.cookies()}
        asked = {"json": {"question": "signIn"}, "trust_env": False}
        assert httpx.post(f"{origin}/api/dsh-web", **asked).status_code == 401
        assert (
            httpx.post(f"{origin}/api/dsh-web", cookies=cookies, headers={"Origin": other.origin}, **asked).status_code
            == 403
        )
        page.goto(other.origin)
        assert [frame.url for frame in page.frames[1:]] == ["chrome-error://chromewebdata/"]


def test_with_the_app_down_then_up_and_after_removal(app, page):
    mood = page.locator("[data-dsh-web-mood]").last
    app.stop()
    expect(mood).to_contain_text("dsh-web 没有运行")
    mood.click()
    expect(page.get_by_role("status").filter(has_text="dsh-web serve")).to_be_visible()
    app.start()
    expect(page.frame_locator("iframe[title=感官]").get_by_role("heading", level=1)).to_contain_text("心情")
    app.run("connect", "dsh", "--remove")

    def is_gone():
        page.reload()
        page.get_by_role("button", name="账号菜单").wait_for()
        return page.evaluate("performance.getEntries().every((entry) => !entry.name.includes('dsh-web-bridge'))")

    eventually(is_gone)
    expect(page.get_by_role("button", name="内心")).to_have_count(0)
