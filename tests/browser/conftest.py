import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    with chromium() as shared:
        yield shared


@pytest.fixture
def open_page(model, app, browser):
    """Opens a signed-in tab. A script error, a refusal by the CSP or a request to another host fails the test."""
    app.env |= model.env
    app.start()
    complaints, state = [], {}

    def open_page(**options):
        context = browser.new_context(base_url=app.url, storage_state=state or None, **{"locale": "en-GB"} | options)
        page = context.new_page()
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.on("console", lambda line: "Security Policy" in line.text and complaints.append(line.text))
        page.on("request", lambda request: request.url.startswith(app.url) or complaints.append(request.url))
        page.on("dialog", lambda dialog: dialog.accept() if dialog.type == "confirm" else complaints.append(dialog))
        page.goto("/" if state else app.link)
        state.update(page.context.storage_state())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert complaints == []
    assert "Traceback" not in app.server.output


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture
def cast(open_page, app):
    app.post("/lives", id="mentor", name="创业导师", category="business", tags=["现金流"], persona="You are a mentor.")
    app.post("/lives", id="poet", name="Poet", category="culture", description="Rhymes", persona="You are a poet.")
