import threading

from playwright.sync_api import expect

from tests.support.model import Refuse, Say


def say(page, text="Hello"):
    page.get_by_role("combobox", name="Message").fill(text)
    page.get_by_role("button", name="Send").click()
    return page.locator(".reply").last


def test_both_ways_to_start_a_standalone_conversation(model, cast, page):
    page.get_by_text("数字生命模式").click()
    page.get_by_role("searchbox").fill("现金流")
    expect(page.locator("#choose-life button")).to_have_count(1)
    page.locator("#choose-life button").click()
    expect(page.locator(".reply")).to_contain_text("this is 创业导师")
    model.script = ["A rhyme.", "I agree."]
    reply = say(page, "@poet, and you?")
    expect(reply.locator(".answer")).to_contain_text("Poet @poet A rhyme.")
    expect(reply).to_contain_text("I agree.")
    page.get_by_role("navigation").get_by_role("button", name="Poet").click()
    expect(page.locator(".reply")).to_contain_text("this is Poet")


def test_a_reply_streams_outlives_a_reload_and_is_stopped_and_retried(model, page):
    go = threading.Event()
    model.script = [Say(["One", go, " two", threading.Event()], "Thinking it over"), Refuse(400, "Too spicy"), "Whole."]
    reply = say(page)
    expect(reply.locator(".prose")).to_have_text("One")
    expect(reply.get_by_text("Thinking it over")).to_be_hidden()
    page.reload()
    go.set()
    expect(reply.locator(".prose")).to_have_text("One two")
    page.get_by_role("button", name="Stop").click()
    expect(reply).to_have_attribute("data-state", "stopped")
    expect(reply.locator(".prose")).to_have_text("One two")
    reply.get_by_role("button", name="Retry").click()
    expect(reply.get_by_role("alert")).to_contain_text("Too spicy")
    reply.get_by_role("button", name="Retry").click()
    expect(reply.locator(".prose")).to_have_text("Whole.")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    reply.get_by_role("button", name="Copy").click()
    expect(reply.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "Whole."
    reply.get_by_role("button", name="Praise").click()
    expect(reply.get_by_role("button", name="Praise")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".who")).to_contain_text("bright")


def test_the_page_follows_the_reply_only_from_the_bottom(model, page):
    model.script = [Say(["Line.\n\n" * 80, "Middle.", go := threading.Event(), "\n\nLine." * 20, "\n\nEnd."])]
    reply = say(page)
    expect(reply.get_by_text("Middle.")).to_be_in_viewport()
    page.locator("#scroller").evaluate("scroller => scroller.scrollTop = 0")
    go.set()
    expect(reply).to_have_attribute("data-state", "done")
    expect(page.locator(".said")).to_be_in_viewport()


def test_hostile_markdown_stays_text_and_wide_markdown_fits_a_phone(model, open_page):
    model.script = [
        "<script>alert(1)</script> <img src=x onerror=alert(1)> ![far](http://127.0.0.1:9/x.png)\n\n"
        "[link](javascript:alert(1)) <button hx-post='/sign-out/' data-action='retry'>x</button>\n\n"
        f"这是**“重点”**内容 {'w' * 300}\n\n```python\nprint({'1 + ' * 60}1)\n```\n\n{'| head ' * 20}|\n{'|-' * 20}|\n"
    ]
    page = open_page(viewport={"width": 390, "height": 760})
    prose = say(page, "<b>mine</b>").locator(".prose")
    expect(prose).to_contain_text("<script>alert(1)</script>")
    expect(prose.locator("strong")).to_have_text("“重点”")
    expect(prose.locator("th")).to_have_count(20)
    expect(prose.locator("pre span").first).to_be_visible()
    expect(prose.locator("script, img, button, a[href^=javascript]")).to_have_count(0)
    expect(page.locator(".said")).to_have_text("<b>mine</b>")
    expect(page.get_by_role("button", name="Send")).to_be_in_viewport(ratio=1)
    assert page.locator("#scroller").evaluate("scroller => scroller.scrollWidth") <= 390


def test_a_conversation_is_renamed_found_and_deleted(page):
    expect(say(page)).to_contain_text("Fine.")
    page.get_by_text("More", exact=True).click()
    page.get_by_label("Title").fill("定价")
    page.get_by_role("button", name="Rename").click()
    page.get_by_role("link", name="All conversations").click()
    page.get_by_role("searchbox").fill("nothing like it")
    expect(page.locator("#found")).to_contain_text("No conversation matches")
    page.get_by_role("searchbox").fill("定价")
    page.locator("#found").get_by_role("link", name="定价").click()
    page.get_by_text("More", exact=True).click()
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("定价")).to_have_count(0)
