import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect


def test_a_moment_on_the_timeline_can_be_picked_and_bookmarked(app, page):
    for _rebuke in range(3):
        app.send("rebuke", at=(datetime.now(UTC) - timedelta(hours=12, minutes=10)).isoformat())
    page.goto("/senses/")
    summary = page.get_by_role("heading", level=1)
    expect(summary).not_to_contain_text("tense")
    page.locator(".plot").first.click()  # the middle of the last 24 hours
    expect(page).to_have_url(re.compile("at="))
    page.reload()
    expect(summary).to_contain_text("tense: 3 rebukes")
    expect(page.locator(".sense")).to_have_count(10)
    page.get_by_role("link", name="Back to now").click()
    expect(summary).not_to_contain_text("tense")


def test_a_rebuke_arrives_is_taken_back_and_counts_again(app, page):
    page.goto("/senses/")
    summary = page.get_by_role("heading", level=1)
    app.send("rebuke")
    expect(summary).to_contain_text("rebuke")
    page.locator(".why").get_by_role("button", name="Take back").first.click()
    expect(summary).not_to_contain_text("rebuke")
    page.get_by_role("status").get_by_role("button", name="Undo").click()
    expect(summary).to_contain_text("rebuke")


def test_the_preview_follows_what_is_typed_and_stores_nothing(app, page):
    page.goto("/settings/senses/temperaments/new/?copy=default")
    old, new = (page.locator(f"#preview path.line-{number}").first for number in (2, 1))
    expect(new).to_have_attribute("d", same := old.get_attribute("d"))
    page.get_by_label("Constants").fill("sensitivity: 3")
    expect(page.locator("#preview .lane").first.locator(f"path[d='{same}']")).to_have_count(1)
    page.get_by_label("Constants").fill("sensitivity: much")
    expect(page.locator("#preview")).to_contain_text("sensitivity")
    assert app.python("print(CustomTemperament.objects.count())") == "0"
