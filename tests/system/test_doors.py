"""Every URL, walked."""

import re

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.admindocs.views import simplify_regex
from django.test import Client
from django.urls import get_resolver

from dsh_web.core.models import Endpoint
from dsh_web.core.tokens import create_token, owner
from dsh_web.site.example import make_example
from lives.chat import replies
from lives.chat.models import Conversation
from tests.support.api import Api
from tests.support.model import Refuse, Say
from voice import tasks
from voice.models import VoiceSettings

HOSTILE = '<x-evil onx="1">\'{{7*7}}'
KEY = "sk-must-never-show"
METHODS = ("GET", "POST", "PATCH", "DELETE")
OPEN = re.compile(r"/healthz|/sign-in/.*|/admin/login/")
AGENTS = re.compile(r"/api/v1/(tools.*|events|harness/.*|context|ping|presence.*|openapi.json)")
VALUES = {
    "slug": "project",
    "id": "mentor",
    "name": "default",
    "day": "2026-11-10",
    "route": "x",
    "app_label": "senses",
}


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield simplify_regex(prefix + str(pattern.pattern).lstrip("^"))


def urls(**values):
    return sorted(
        {re.sub(r"<(?:\w+:)?(\w+)>", lambda name: (VALUES | values).get(name[1], "1"), each) for each in routes()}
    )


def test_a_stranger_gets_nowhere(mind):
    assert len(urls()) > 200
    for url in urls():
        for method in () if OPEN.fullmatch(url) else METHODS:
            response = Client().generic(method, url)
            if "api" in url:
                assert response.status_code in (401, 405) or url == "/api/v1/", (method, url)
            else:
                assert re.match("/sign-in/|/admin/login/|/admin/$", response.url), (method, url)


def test_the_agents_token_opens_only_its_own_routes_and_no_page(mind):
    agent = Api(create_token("agent", "agent")).client
    for url in urls():
        statuses = {agent.generic(method, url).status_code for method in METHODS}
        if AGENTS.fullmatch(url):
            assert not statuses & {401, 403}, url
        elif not OPEN.fullmatch(url):
            assert statuses <= ({403, 404, 405} if "api" in url else {302}), url


def test_a_signed_in_browser_is_no_token(user):
    assert user.get("/api/v1/voice").status_code == 401


def test_csrf_the_host_check_and_the_policy_hold_everywhere(mind):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(owner())
    for url in urls():
        assert browser.get(url, headers={"Host": "other.test"}).status_code == 400, url
        assert "default-src 'self';" in browser.get(url)["Content-Security-Policy"], url
        if not url.startswith("/api/"):
            assert browser.post(url).status_code == 403, url


@pytest.fixture
def everything(model, clock, api, user, tmp_path):
    """Hostile text wherever text can go, and a key that the endpoint itself gives away."""
    Endpoint.objects.create(pk=1, name=HOSTILE, url=model.url, model=HOSTILE, key=KEY)
    user.post(
        "/settings/models/", {f"{purpose}-endpoint": 1 for purpose in ("chat", "voice", "lives")} | {"language": "en"}
    )
    VoiceSettings(label=HOSTILE, min_chars=1).save()
    model.script, model.default = [Refuse(400, f"{HOSTILE} {KEY}")], HOSTILE
    for _entry in range(2):
        api.send("reasoning", text=HOSTILE, cwd=f"/{HOSTILE}")
    tasks.sweep()
    api.tool("sense_unresolved_weight", add=HOSTILE, note=HOSTILE)
    for life in ("mentor", "other"):
        api.add_life(
            life,
            category="custom",
            **dict.fromkeys(("name", "description", "custom_category", "tags", "persona", "greeting"), HOSTILE),
        )
    api.tool("consult_digital_life", id="mentor", question=HOSTILE)
    model.script = [HOSTILE, Say(HOSTILE, HOSTILE, [(HOSTILE, {HOSTILE: 1})]), Refuse(400, f"{HOSTILE} {KEY}")]
    chat = api.post("/conversations", life="mentor")["id"]
    replies.write_reply(api.post(f"/conversations/{chat}/messages", text=f"{HOSTILE} @other")["messages"][1]["id"])
    make_example()


def test_every_page_keeps_text_as_text_and_shows_no_key(everything, user, caplog):
    pages = [
        *urls(),
        *urls(pk=str(Conversation.objects.get().pk)),
        "/chat/pick/?buttons",
        f"/settings/lives/category/?name={HOSTILE}",
    ]
    for model in admin.site._registry:
        base = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        pages += [
            f"{base}?q={HOSTILE}",
            *(f"{base}{row.pk}/{page}/" for row in model.objects.all()[:1] for page in ("change", "delete")),
        ]
    shown = 0
    for url in dict.fromkeys(pages):
        response = user.get(url)
        assert response.status_code < 500 or url == "/healthz", url
        assert KEY.encode() not in response.content, url
        if "html" in response["Content-Type"]:
            assert not re.search(
                r'<x-evil|<[^<>]*onx="|<script(?![^>]* (src|type="application/json"))| style="', response.text
            ), url
            shown += "&lt;x-evil" in response.text
    assert shown > 40
    assert KEY not in caplog.text


def test_no_form_fails_on_junk(everything, user):
    names = (
        "title",
        "text",
        "question",
        "life",
        "folder",
        "name",
        "form",
        "retract",
        "action",
        "history",
        "sample",
        "id",
    )
    for junk in ({}, dict.fromkeys(names, "\0" + HOSTILE), dict.fromkeys(names, "9" * 5000)):
        for url in sorted(urls(), key=lambda url: url.endswith(("/delete/", "/remove/"))):
            if not re.match("/admin|/sign-out|/api|/healthz", url):
                assert user.post(url, junk).status_code < 500, url
                assert (
                    user.get(
                        url, dict.fromkeys(("q", "page", "at", "span", "copy", "name"), junk.get("id", ""))
                    ).status_code
                    < 500
                ), url


def test_every_model_is_in_the_admin():
    ours = {model for model in apps.get_models() if not model.__module__.startswith("django.")}
    assert ours <= admin.site._registry.keys()


def test_password_guesses_are_slowed(clock, client, mind):
    account = owner()
    account.set_password("the right one")
    account.save()
    for _guess in range(5):
        client.post("/sign-in/", {"username": "owner", "password": "wrong"})
    right = {"username": "owner", "password": "the right one"}
    assert "Too many" in client.post("/sign-in/", right, REMOTE_ADDR="127.0.0.2").text
    assert client.post("/admin/login/", right).url == "/sign-in/"
    clock.shift(301)
    assert client.post("/sign-in/", right).url == "/"


def test_the_deployment_check_is_clean_behind_https(app):
    app.env["DSH_WEB_PUBLIC_URL"] = "https://dsh.example.com"
    assert "no issues" in app.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_the_migrations_match_the_models(app):
    assert "No changes" in app.run("makemigrations", "--check", "--dry-run").stdout
