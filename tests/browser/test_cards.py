import json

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
    expect(page.locator(".lore")).to_contain_text("red box")


def test_a_chosen_greeting_and_lore_reach_the_model_and_memories_an_export(page, model):
    book = {"entries": [{"keys": ["lamp"], "content": "It burns oil."}]}
    card = {"name": "Keeper", "first_mes": "Morning.", "alternate_greetings": ["Evening."], "character_book": book}
    file = {"name": "a.json", "mimeType": "application/json", "buffer": json.dumps(card).encode()}
    page.goto("/settings/lives/import/")
    page.get_by_label("Files", exact=True).set_input_files(file)
    page.get_by_role("link", name="@keeper").click()
    page.get_by_role("button", name="Talk").click()
    page.get_by_role("button", name="Next greeting").click()
    expect(page.locator(".reply")).to_contain_text("Evening.")
    page.wait_for_load_state()
    page.locator("textarea[name=text]").fill("Is the lamp lit?")
    page.get_by_role("button", name="Send").click()
    expect(page.locator(".reply[data-state=done]").last).to_contain_text("Fine.")
    expect(page.get_by_role("button", name="Next greeting")).to_be_hidden()
    assert b"Evening." in model.bodies[-1]
    assert b"It burns oil." in model.bodies[-1]
    page.goto("/settings/lives/@keeper/card/")
    page.get_by_label("Include the memories").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="JSON").click()
    assert "Is the lamp lit?" in download.value.path().read_text("utf-8")
