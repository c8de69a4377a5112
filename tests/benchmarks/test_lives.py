import re
import threading
import time
from collections import Counter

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


#: Prints the seconds for reading and parsing a folder, and then for importing it. Neither includes Django's start.
TIMED_IMPORT = """
import contextlib, pathlib, tempfile, time
from django.core.management import call_command
from lives.importing.files import read_persona, walk
folder = pathlib.Path({folder!r})
began = time.perf_counter()
for path in walk(folder):
    read_persona(path, path.read_bytes())
parsed = time.perf_counter()
with tempfile.TemporaryFile("w") as output, contextlib.redirect_stdout(output):
    call_command("lives", "import", str(folder))
print(parsed - began, time.perf_counter() - parsed)
"""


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
    apps = {count: new_app(str(count)) for count in (5000, 500, 50)}
    parsing = {}
    importing = {}
    for count, app in apps.items():
        for number in range(count):
            (app.workspace / f"life-{number}.md").write_text(f"---\ndescription: Number {number}\n---\n" + "Be. " * 500)
        app.run("status")
        printed = app.python(TIMED_IMPORT.format(folder=str(app.workspace)))
        parsing[count], importing[count] = map(float, printed.split())
    compare("Importing 5,000 files / reading and parsing them", importing[5000], parsing[5000], 5)
    compare("Importing 5,000 files / 500", importing[5000], importing[500], 12)
    with signed_in(apps[5000].start()) as many, signed_in(apps[50].start()) as few:
        times = medians(opening(many, "/settings/lives/"), opening(few, "/settings/lives/"))
    assert apps[5000].get("/lives")["total"] == 5000
    compare("The list of 5,000 lives / of 50", *times, 2)


def test_the_first_words(model, app, report):
    def direct():
        with client.stream("POST", f"{model.url}/chat/completions", json={"model": "small", "messages": []}) as answer:
            next(line for line in answer.iter_lines() if "First" in line)

    with chromium() as browser, httpx.Client() as client:
        page = browser.new_page()
        later = []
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
    """Each reply has 30 pieces a second, and a client that follows it as `thread.js` does."""

    def spaced():
        return sorted(time.sleep(0.03) or seconds(read) for _read in range(101))[50]

    def follow(browser, reply):
        revision = 0
        pause = 0
        while not done.wait(pause):
            answer = browser.get(f"/chat/replies/{reply}/?revision={revision}&wait", headers={"HX-Request": "true"})
            if answer.raise_for_status().status_code == 200:
                revision = re.search(r'data-revision="(\d+)"', answer.text)[1]
                shown[reply] += 1
            pause = int(answer.headers["Poll-After-Ms"]) / 1000

    read = sense_all(app.start())
    done = threading.Event()
    shown = Counter()
    idle = spaced()
    model.default = Say(["word ", 0.033] * 10_000)
    paths = [f"/conversations/{app.post('/conversations')['id']}" for _chat in range(20)]
    for path in paths:
        app.post(f"{path}/messages", text="Hello")
    eventually(lambda: all(app.get(path)["messages"][1]["text"] for path in paths))
    compare("sense_all while 20 replies stream / idle", spaced(), idle, 3)
    replies = [app.get(path)["messages"][1]["id"] for path in paths]
    with signed_in(app) as browser:
        threads = [threading.Thread(target=follow, args=[browser, reply]) for reply in replies]
        for thread in threads:
            thread.start()
            time.sleep(0.1)  # pages are not opened in step
        followed = spaced()
        done.set()
        for thread in threads:
            thread.join()
    assert all(shown[reply] > 1 for reply in replies)
    assert {app.get(path)["messages"][1]["state"] for path in paths} == {"streaming"}
    compare("The same, with all 20 followed at once", followed, idle, 3)
