import threading
import time

import httpx

from tests.benchmarks.measuring import medians, opening, seconds, seed, sense_all, signed_in
from tests.support import eventually
from tests.support.browser import chromium
from tests.support.model import Say

#: Milliseconds from pressing Send until the words are on the page, by the page's own clock.
FIRST_WORDS = """() => new Promise((done) => {
    const thread = document.getElementById('thread'), form = document.getElementById('composer')
    const before = thread.querySelectorAll('.prose').length, began = performance.now()
    new MutationObserver(() => thread.querySelectorAll('.prose').length > before && done(performance.now() - began))
        .observe(thread, {childList: true, subtree: true})
    form.elements.text.value = 'Hello'
    form.requestSubmit()
})"""


def test_a_category(model, app, compare):
    model.default = Say([1, "Fine."])
    app.start().python("LifeSettings(max_batch_size=8).save()")
    for number in range(8):
        app.post("/lives", id=f"life-{number}", name="Life", category="science", persona="You are.")

    def ask(tool, **arguments):
        return lambda: app.post(f"/tools/{tool}", arguments=arguments | {"question": "Why?"})["result"]

    category = ask("consult_digital_life_category", category="science")
    assert len(category()["answers"]) == 8
    times = medians(category, ask("consult_digital_life", id="life-0"), rounds=5)
    compare("A category of 8 / one consultation, with a 1 s model", *times, 1.15)


def test_importing_and_listing(new_app, compare):
    apps, times = {count: new_app(str(count)) for count in (5000, 500, 50)}, {}
    for count, app in apps.items():
        for number in range(count):
            (app.workspace / f"life-{number}.md").write_text(f"---\ndescription: Number {number}\n---\n" + "Be. " * 500)
        app.run("status")
        times[count] = seconds(lambda app=app: app.run("lives", "import", app.workspace))
    compare("Importing 5,000 files / 500", times[5000], times[500], 12)
    with signed_in(apps[5000].start()) as many, signed_in(apps[50].start()) as few:
        times = medians(opening(many, "/settings/lives/"), opening(few, "/settings/lives/"))
    assert apps[5000].get("/lives")["total"] == 5000
    compare("The list of 5,000 lives / of 50", *times, 2)


def test_the_first_words(model, app, report):
    def direct():
        with client.stream("POST", f"{model.url}/chat/completions", json={"model": "small", "messages": []}) as answer:
            next(line for line in answer.iter_lines() if "First" in line)

    with chromium() as browser, httpx.Client() as client:
        page, later = browser.new_page(), []
        page.goto(app.start().link)
        page.goto(f"{app.url}/chat/{app.post('/conversations')['id']}/")
        for turn in range(15):
            model.default = Say([0.3 + turn / 100, "First", 0.5, " words."])
            later.append(page.evaluate(FIRST_WORDS) / 1000 - seconds(direct))
            page.get_by_role("button", name="Send").wait_for()
    report("First words in Chromium, later than from the model", sorted(later)[7], 0.25, "s")


def test_a_long_conversation(app, compare):
    with signed_in(app.start()) as browser:
        chats = {count: app.post("/conversations")["id"] for count in (2000, 20)}
        for count, chat in chats.items():
            seed(app, f"messages({chat}, {count})")
        times = medians(*(opening(browser, f"/chat/{chat}/") for chat in chats.values()))
    compare("Opening a conversation of 2,000 messages / of 20", *times, 2)


def test_reading_while_replies_stream(model, app, compare):
    """Each reply has 30 pieces a second, and a client that asks for it ten times a second."""

    def spaced():
        return sorted(time.sleep(0.03) or seconds(read) for _read in range(101))[50]

    def follow(path):
        while not done.wait(0.1):
            app.get(path)

    read, done = sense_all(app.start()), threading.Event()
    idle, model.default = spaced(), Say(["word ", 0.033] * 10_000)
    paths = [f"/conversations/{app.post('/conversations')['id']}" for _chat in range(20)]
    for path in paths:
        app.post(f"{path}/messages", text="Hello")
    eventually(lambda: all(app.get(path)["messages"][1]["text"] for path in paths))
    compare("sense_all while 20 replies stream / idle", spaced(), idle, 3)
    threads = [threading.Thread(target=follow, args=[path]) for path in paths]
    for thread in threads:
        thread.start()
    followed = spaced()
    done.set()
    for thread in threads:
        thread.join()
    assert {app.get(path)["messages"][1]["state"] for path in paths} == {"streaming"}
    compare("The same, with all 20 followed at once", followed, idle, None)
