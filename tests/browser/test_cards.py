from playwright.sync_api import expect

from tests.support import DATA


def test_a_card_is_imported_and_its_lore_is_edited(page):
    page.goto("/settings/lives/import/")
    page.get_by_label("Files", exact=True).set_input_files(DATA / "reports" / "card-two-chara.png")
    page.get_by_role("link", name="@twin").click()
    page.get_by_role("link", name="Character card").click()
    expect(page.locator("img.avatar")).not_to_have_js_property("naturalWidth", 0)
    page.get_by_role("link", name="Add an entry").click()
    page.get_by_label("Keys", exact=True).fill("receipt")
    page.get_by_label("Text", exact=True).fill("Receipts go in the red box.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".rows").first).to_contain_text("red box")
