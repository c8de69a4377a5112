import json

import pytest
from playwright.sync_api import expect

from tests.support import DATA


@pytest.fixture
def box(cast, app, page):
    page.goto(f"/chat/{app.post('/conversations')['id']}/")
    return page.get_by_role("combobox", name="Message")


def test_the_picker_by_keyboard_and_mouse(page, box):
    options, selected = page.get_by_role("option"), page.get_by_role("option", selected=True)
    box.press_sequentially("Ask @")
    expect(options).to_have_count(2)
    expect(box).to_have_attribute("aria-expanded", "true")
    box.press("ArrowUp")
    expect(selected).to_contain_text("Poet")
    expect(box).to_have_attribute("aria-activedescendant", "option-poet")
    box.press("ArrowDown")
    box.press("Enter")
    expect(box).to_have_value("Ask @mentor ")
    page.keyboard.insert_text("和＠rhy")
    expect(options).to_have_count(1)
    box.press("Tab")
    expect(box).to_have_value("Ask @mentor 和@poet ")
    page.keyboard.insert_text("@现金")
    options.click()
    expect(box).to_have_value("Ask @mentor 和@poet @mentor ")
    box.press("@")
    expect(options).to_have_count(2)
    box.press("Escape")
    expect(options).to_have_count(0)
    expect(box).to_be_focused()
    expect(page.locator(".said")).to_have_count(0)


def test_an_input_method_commits_with_enter_and_only_the_next_enter_sends(page, box):
    browser = page.context.new_cdp_session(page)
    enter = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 229}
    box.focus()
    browser.send("Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5})
    browser.send("Input.dispatchKeyEvent", enter | {"type": "rawKeyDown"})
    browser.send("Input.insertText", {"text": "你好"})
    browser.send("Input.dispatchKeyEvent", enter | {"type": "keyUp"})
    box.press("Shift+Enter")
    box.press("a")
    box.press("Enter")
    expect(page.locator(".said")).to_have_text(["你好\na"])


@pytest.mark.parametrize(
    ("events", "sends"),
    [
        pytest.param(["compositionstart", "compositionend", 229, "keyup", 13], [False, True], id="Safari"),
        pytest.param(["compositionstart", 229, "compositionend", 229], [False, True], id="Chrome on macOS"),
    ],
)
def test_the_orders_of_events_in_other_browsers(box, events, sends):
    """A number is Enter going down, with that keyCode. The composer takes a key by preventing its default."""
    replay = """(box, events) => events.flatMap((event) => typeof event === 'string'
        ? (box.dispatchEvent(new Event(event)), [])
        : !box.dispatchEvent(new KeyboardEvent('keydown', {key: 'Enter', keyCode: event, cancelable: true})))"""
    assert box.evaluate(replay, events) == sends


def replay_keys(page, steps):
    """Through the browser's own input, with the times that the steps give, however slow this machine is."""
    browser = page.context.new_cdp_session(page)
    page.evaluate("""() => {
        window.waited = 0
        Object.defineProperty(Event.prototype, 'timeStamp', {get: () => window.waited})
    }""")

    def key(kind, name, code, number):
        event = {"type": kind, "key": name, "code": code, "windowsVirtualKeyCode": number}
        browser.send("Input.dispatchKeyEvent", event | ({"text": "\r"} if (kind, number) == ("keyDown", 13) else {}))

    for step in steps:
        match step:
            case ["down", *which]:
                key("keyDown", *which)
            case ["up", *which]:
                key("keyUp", *which)
            case ["enter", number]:
                key("keyDown", "Enter", "Enter", number)
                key("keyUp", "Enter", "Enter", 13)
            case ["compose", text]:
                browser.send("Input.imeSetComposition", {"text": text, "selectionStart": 0, "selectionEnd": 0})
            case ["commit", text]:
                browser.send("Input.insertText", {"text": text})
            case ["wait", milliseconds]:
                page.evaluate("(more) => window.waited += more", milliseconds)


def reported(name):
    return json.loads((DATA / "reports" / name).read_bytes())


def test_the_committing_enter_sends_nothing_though_it_comes_after_the_composition(page, box):
    box.focus()
    replay_keys(page, reported("ime-enter-after-end.json"))
    box.press("!")
    box.press("Enter")
    expect(page.locator(".reply")).to_contain_text("Fine.")
    assert page.locator(".said").all_inner_texts() == ["ni!"]


@pytest.mark.parametrize("enter", [229, 13])
def test_enter_sends_after_a_candidate_was_picked_with_the_mouse(page, box, enter):
    box.focus()
    replay_keys(page, [*reported("ime-newline.json")[:-1], ["enter", enter]])
    expect(page.locator(".said")).to_have_text(["你"])
    expect(box).to_have_value("")


def test_the_box_grows_and_a_draft_outlives_a_reload_and_a_failed_send(app, page, box):
    small, text = box.bounding_box()["height"], "one\ntwo\nthree\nfour"
    box.fill(text)
    assert box.bounding_box()["height"] > small
    page.reload()
    expect(box).to_have_value(text)
    app.stop()
    box.press("Enter")
    expect(page.locator("#composer .problem")).to_contain_text("did not answer")
    expect(box).to_have_value(text)
    app.start()
    page.get_by_role("button", name="Send").dblclick()
    expect(page.locator(".reply")).to_contain_text("Fine.")
    page.reload()
    expect(page.locator(".said")).to_have_count(1)
    expect(box).to_have_value("")
