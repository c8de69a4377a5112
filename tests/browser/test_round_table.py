import threading

from playwright.sync_api import expect

from tests.support.model import Refuse, Say


def test_a_round_table_where_one_life_fails(model, app, cast, page):
    def answer(request):
        identity = request["messages"][0]["content"]
        if "poet" in identity:
            return Refuse(400, "Too spicy")
        return Say(["Save", go, " money."]) if "mentor" in identity else Say(["I doubt", go, " it."])

    app.post("/lives", id="critic", name="Critic", category="culture", persona="You are a critic.")
    go = threading.Event()
    model.default = answer
    page.goto("/chat/")
    page.get_by_role("radio", name="Round table").check()
    page.get_by_role("checkbox", name="Critic").check()
    page.get_by_role("checkbox", name="Poet").check()
    with page.expect_response(lambda response: "q=" in response.url):
        page.get_by_role("searchbox").fill("现金流")
    expect(page.locator("#choose-table label").last).to_have_text("创业导师")
    page.get_by_role("checkbox", name="创业导师").check()
    page.get_by_role("button", name="Start the round table").click()
    expect(page.get_by_text("Sending makes 3 model calls")).to_be_visible()
    page.get_by_role("combobox", name="Message").fill("Should I quit?")
    page.get_by_role("button", name="Send").click()
    words = page.locator(".reply .prose")
    poet = page.locator(".reply", has_text="@poet").first
    expect(words).to_have_text(["I doubt", "Save"])
    expect(poet.get_by_role("alert")).to_contain_text("Too spicy")
    page.reload()
    go.set()
    expect(words).to_have_text(["I doubt it.", "Save money."])
    expect(page.get_by_role("button", name="Send")).to_be_visible()
    model.default = "A rhyme."
    poet.get_by_role("button", name="Retry").click()
    expect(words).to_have_text(["I doubt it.", "A rhyme.", "Save money."])
    model.default = Say(["Well", threading.Event()])
    page.get_by_role("button", name="Another round 3 model calls").click()
    expect(words.filter(has_text="Well")).to_have_count(3)
    page.get_by_role("button", name="Stop").click()
    expect(page.locator("[data-state=stopped]")).to_have_count(3)
    expect(page.get_by_role("button", name="Retry")).to_have_count(3)
    model.default = "They differ."
    page.get_by_role("button", name="Sum up 1 model call").click()
    expect(page.locator(".reply").last).to_contain_text("Summary They differ.")
    assert len(model.requests) == 8
