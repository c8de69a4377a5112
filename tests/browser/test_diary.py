import threading

from playwright.sync_api import expect

from tests.support.model import Say


def test_an_entry_arrives_is_rewritten_and_is_found(model, app, page):
    page.goto("/settings/voice/settings/")
    page.get_by_label("Label").fill("<script>alert(1)</script>")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Diary").click()
    model.script = [Say([go := threading.Event(), "又来了，第七遍。"]), "（无）"]
    app.send("reasoning", text="Why is `<script>alert(2)</script>` here again?" + " And more." * 20)
    entries = page.locator(".entry")
    expect(entries).to_contain_text("<script>alert(2)</script>")
    go.set()
    expect(entries).to_contain_text("<script>alert(1)</script>：又来了，第七遍。")
    app.send("reasoning", text="Next, read the file." + " And more." * 20)
    expect(entries.first).to_contain_text("silent")
    page.get_by_role("searchbox").fill("七遍")
    page.keyboard.press("Enter")
    expect(entries).to_have_count(1)
    entries.get_by_role("button", name="Delete").click()
    expect(page.get_by_text("No entry matches")).to_be_visible()
