from playwright.sync_api import expect


def test_a_note_is_added_found_recalled_and_shown_under_the_reply(model, cast, page, tmp_path):
    page.goto("/settings/lives/@poet/")
    page.get_by_role("link", name="Memory").click()
    page.get_by_role("button", name="Turn memory on").click()
    for note in ("My dog is called Biscuit.", "我住在上海。"):
        page.get_by_label("What to remember").fill(note)
        page.get_by_role("button", name="Add a note").click()
        expect(page.locator("#found")).to_contain_text(note)
    page.screenshot(path=tmp_path / "memory.png")
    page.get_by_role("searchbox").fill("dogs")
    expect(page.locator("#found li")).to_have_count(1)
    page.goto("/settings/lives/@poet/")
    page.get_by_role("button", name="Talk").click()
    page.get_by_role("combobox", name="Message").fill("What is my dog called?")
    page.get_by_role("button", name="Send").click()
    page.get_by_text("What it remembered").click()
    expect(page.get_by_text("Biscuit")).to_be_visible()
    page.get_by_text("More", exact=True).click()
    page.get_by_role("button", name="Take off the record").click()
    expect(page.locator(".who")).to_contain_text("off the record")
