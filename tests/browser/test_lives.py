from playwright.sync_api import expect

from tests.support import DATA


def test_a_life_is_added_edited_bound_to_a_file_filled_from_another_and_asked(model, app, page, tmp_path):
    def save_and_ask():
        page.get_by_role("button", name="Save").click()
        page.get_by_label("Try a question").fill("先做什么？")
        model.script = [answer := f"回答 {len(model.requests)}"]
        page.get_by_role("button", name="Ask").click()
        expect(page.locator(".answer").first).to_contain_text(answer)
        page.get_by_role("link", name="Edit").click()
        return model.requests[-1]["messages"][0]["content"]

    page.goto("/settings/lives/new/")
    page.get_by_label("Name").fill("创业导师")
    expect(page.get_by_label("ID")).to_have_value("chuang-ye-dao-shi")
    page.get_by_label("ID").fill("../x")
    page.get_by_label("Tags").fill("创业，现金流、定价")
    page.get_by_label("Persona").fill("你是创业导师。")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".errorlist")).to_contain_text("lowercase")
    page.get_by_label("ID").fill("startup-mentor")
    assert save_and_ask() == "你是创业导师。"
    assert app.get("/lives/startup-mentor")["tags"] == ["创业", "现金流", "定价"]

    page.get_by_label("Persona").fill("你很严格。")
    assert save_and_ask() == "你很严格。"

    (external := tmp_path / "external.md").write_text(text := "---\nname: x\n---\nFrom outside.\n")
    page.get_by_label("Agent file").fill(str(external))
    assert save_and_ask() == "From outside."

    page.get_by_label("Agent file").fill("")
    upload = {"name": "other.md", "mimeType": "text/markdown", "buffer": b"Uploaded."}
    page.get_by_label("Or fill it from a file").set_input_files(upload)
    expect(page.get_by_label("Persona")).to_have_value("Uploaded.")
    assert save_and_ask() == "Uploaded."
    assert external.read_text() == text


def test_a_whole_folder_is_imported(page):
    page.goto("/settings/lives/import/")
    page.get_by_label("A whole folder").set_input_files(DATA / "personas")
    expect(page.locator("#counts .tag")).to_have_text(["7 imported", "0 unchanged", "1 skipped", "1 failed"])
    expect(page.locator("#outcomes .problem")).to_contain_text("has no body")
