import json

import pytest
from django.test import Client

from dsh_web.core import tokens
from dsh_web.core.framing import frame_link
from tests.support.api import Api
from tests.support.work import DONE, Session, red
from voice.models import Entry, VoiceSettings

HARNESS = "http://127.0.0.1:3080"
FRAME = {"Sec-Fetch-Dest": "iframe"}


def test_what_an_agents_token_can_see(clock, api, workspace):
    agent = Api(tokens.create_token("agent", "agent"))
    session = Session(api, clock).do({"kind": "message"})
    for number, name in enumerate(["one", "two"]):
        api.send("reasoning", session=name, text=f"Raw thought {number}. " * 20)
        Entry.objects.filter(session=name).update(line=f"Line of {name}")
    session.do(*[red()] * 4, DONE | {"id": "dsh:one:turn:1"})
    seen = agent.post("/presence", cwd=str(workspace), session="one")
    assert (seen["lines"], seen["red"]) == ({"1": "inner voice：Line of one"}, ["pytest is red"])
    assert ("4 times" in seen["stuck"], "<svg" in seen["portrait"], "Raw" in str(seen)) == (True, True, False)
    VoiceSettings.objects.update(shown_in_harness=False)
    assert agent.post("/presence", session="one")["lines"] == {}
    elsewhere = agent.post("/presence", cwd="/elsewhere", session="one", language="zh-hans")
    assert (elsewhere["sentence"], elsewhere["portrait"]) == ("dsh-web 没有监测这个文件夹。", "")


@pytest.mark.parametrize("query", ["ment", "创业", "chuangye", "cyds", "现金"])
def test_lives_by_id_name_pinyin_and_tag(api, query):
    api.add_life(name="创业导师", tags=["现金流"])
    api.add_life("poet")
    assert [life["id"] for life in api.post("/presence/lives", query=query)["lives"]] == ["mentor"]


def test_only_the_origin_that_a_link_vouches_for_may_frame(mind):
    browser = Client()
    page = browser.get(
        f"{frame_link(HARNESS)}&next=/settings/lives/?frame-language=zh-hans", follow=True, headers=FRAME
    )
    assert page["Content-Security-Policy"].endswith(f"frame-ancestors {HARNESS}")
    assert ("X-Frame-Options" in page, 'class="sidebar"' in page.text, "添加数字生命" in page.text) == (
        False,
        False,
        True,
    )
    assert 'class="sidebar"' in browser.get("/settings/lives/").text

    forged = Client()
    borrowed = frame_link("http://127.0.0.1:9999").partition("?")[2]
    page = forged.get(f"{tokens.sign_in_link('')}?{borrowed}&next=//other.test/", follow=True)
    assert (page.redirect_chain, page["X-Frame-Options"]) == ([("/", 302)], "DENY")


def test_the_status_line(app, home):
    stdin = json.dumps({"workspace": {"current_dir": str(app.workspace)}})
    assert app.run("status-line", stdin=stdin).stdout == ""
    app.start().send(session="one", **red())
    assert app.run("status-line", stdin=stdin).stdout == "=•ω•= even · pytest is red\n"


@pytest.mark.parametrize("theirs", [{}, {"statusLine": {"type": "command", "command": "my-line; dsh-web status-line"}}])
def test_a_users_own_status_line_stays(command, home, theirs):
    (home / ".claude").mkdir()
    file = home / ".claude" / "settings.json"
    file.write_text(json.dumps(theirs))
    assert ("it stays" in command("connect", "claude-code", "--status-line")) == bool(theirs)
    line = json.loads(file.read_text())["statusLine"]
    assert line == theirs["statusLine"] if theirs else line["command"].endswith(" status-line")
    file.write_text(file.read_text() + "\n")
    command("connect", "claude-code", "--remove")
    assert json.loads(file.read_text()) == theirs
