from playwright.sync_api import expect

from tests.support import eventually
from tests.support.work import red, say

#: Chromium shows nothing without a screen, so each real notification is noted as it is made.
NOTING = """
window.Notification = class extends Notification {
  constructor(title, options) {
    super(title, options)
    localStorage.shown = JSON.stringify([...JSON.parse(localStorage.shown ?? '[]'), this.body])
  }
}
"""


def shown(page):
    return page.evaluate("JSON.parse(localStorage.shown ?? '[]')")


def test_a_notice_is_one_browser_notification_and_then_in_the_inbox(app, page):
    page.context.add_init_script(NOTING)
    for step in [say("Fix the total"), *[red()] * 8]:
        app.send(session="one", **step)
    [notice] = eventually(lambda: app.get("/notices")["notices"])

    page.goto("/settings/notices/")
    expect(page.get_by_role("link", name="Inbox")).to_contain_text("1")
    expect(page.get_by_role("button", name="Allow notifications")).to_be_visible()
    assert shown(page) == []

    page.context.grant_permissions(["notifications"])
    page.reload()
    assert eventually(lambda: shown(page)) == [notice["text"]]
    second = page.context.new_page()
    second.goto(app.url)
    expect(second.get_by_role("link", name="Inbox")).to_contain_text("1")
    assert shown(second) == [notice["text"]]

    page.get_by_role("link", name="Inbox").click()
    page.get_by_role("link", name="pytest has failed the same way").click()
    expect(page.locator(".sense")).to_have_count(10)
    assert app.get("/notices")["notices"][0]["read"]
