import pytest

from dsh_web.core.llm.targets import target_for, target_or_none
from dsh_web.core.models import Endpoint, Preferences
from tests.support.model import Model, Refuse

HTMX = {"HX-Request": "true"}


@pytest.fixture
def server():
    with Model() as scripted:
        yield scripted


@pytest.fixture
def form(server):
    return {
        "name": "Mine",
        "profile": "deepseek",
        "url": f"{server.url}/chat/completions",
        "key": " sk-one ",
        "model": "small",
    }


def test_an_added_endpoint_serves_everything_and_its_key_is_never_shown(user, server, form):
    assert target_or_none("chat") is None
    user.post("/settings/models/new/", form)
    assert (target_for("chat").url, target_for("voice").key) == (server.url, "sk-one")
    pk = Endpoint.objects.get().pk
    for page in (
        "/settings/models/",
        f"/settings/models/{pk}/",
        f"/admin/core/endpoint/{pk}/change/",
        "/settings/voice/settings/",
    ):
        assert "sk-one" not in user.get(page).text


def test_listing_and_testing_use_the_form_as_typed(user, server, form):
    assert 'value="large"' in user.post("/settings/models/new/", form | {"list": 1}, headers=HTMX).text
    assert "It works" in user.post("/settings/models/new/", form, headers=HTMX).text
    server.script = [Refuse(402)]
    assert "no balance" in user.post("/settings/models/new/", form, headers=HTMX).text
    assert not Endpoint.objects.exists()


def test_a_key_does_not_follow_a_changed_url(user, server, form):
    user.post("/settings/models/new/", form)
    page = f"/settings/models/{Endpoint.objects.get().pk}/"
    user.post(page, form | {"key": "", "model": "large"})
    assert target_for("chat").key == "sk-one"
    with Model() as other:
        user.post(page, form | {"key": "", "url": other.url}, headers=HTMX)
        user.post(page, form | {"key": "", "url": other.url})
    assert other.keys == [None, None]
    assert target_for("chat").key == ""


def test_deepseeks_key_goes_only_to_deepseek(db, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "sk-deep")
    assert (target_for("voice").model, target_for("voice").key) == ("deepseek-flash", "sk-deep")
    monkeypatch.setenv("DSH_WEB_MODEL_URL", "http://127.0.0.1:11434/v1")
    assert (target_for("voice").profile_name, target_for("voice").key) == ("ollama", "")


def test_each_purpose_has_its_own_model_and_the_language_is_saved(user, model):
    user.post("/settings/models/", {"chat-model": "large", "language": "zh-hans"})
    assert (target_for("chat").model, target_for("lives").model) == ("large", "small")
    assert Preferences.load().language == "zh-hans"


@pytest.mark.parametrize(
    "url", ["127.0.0.1:8080", "file:///x", "http://a:b@127.0.0.1", "http://[", "http://127.0.0.1:x"]
)
def test_a_bad_url_is_refused(user, form, url):
    assert "Give a base URL" in user.post("/settings/models/new/", form | {"url": url}).text


def test_the_page_has_a_labelled_field_for_the_language(user):
    page = user.get("/settings/models/").text
    assert '<label for="id_language">' in page
    assert '<select name="language"' in page
