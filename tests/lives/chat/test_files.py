import json
import os

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from lives.chat import replies
from lives.chat.files import KEY_FILE
from lives.chat.models import Conversation
from lives.models import Life
from tests.support.model import Say


@pytest.fixture
def call(model, alone):
    def run(name, **arguments):
        model.script = [Say(calls=[(name, arguments)])]
        alone.say(f"Turn {len(model.requests)}")
        return json.loads(model.requests[-1]["messages"][-1]["content"])

    return run


@pytest.fixture
def notes(home, alone, settings):
    folder = home / "notes"
    folder.mkdir()
    (folder / "plan.md").write_text("one\n现金 Flow\n")
    (folder / "photo.png").write_bytes(b"\x89PNG\0 flow")
    (home / "notes2").mkdir()
    for secret in (home / "notes2" / "secret.txt", settings.DATA_DIR / "secret.txt"):
        secret.write_text("flow secret")
    (folder / "link.txt").symlink_to(home / "notes2" / "secret.txt")
    (folder / "door").symlink_to(home / "notes2")
    os.mkfifo(folder / "pipe")
    Life.objects.update(folders=str(folder))
    return folder


def test_nothing_is_readable_by_default(call, workspace):
    (workspace / "a.txt").touch()
    assert call("list_files")["files"] == []
    assert "not among" in call("read_file", path=str(workspace / "a.txt"))["error"]


def test_listing_searching_and_reading(call, notes):
    assert call("list_files")["files"] == [str(notes / "photo.png"), str(notes / "plan.md")]
    assert call("search_files", query="flow")["matches"] == [
        {"path": str(notes / "plan.md"), "line": 2, "text": "现金 Flow"}
    ]
    assert call("read_file", path="plan.md", offset=4) == {"text": "现金 Flow\n", "next_offset": None}
    assert "UTF-8" in call("read_file", path="photo.png")["error"]
    assert "regular" in call("read_file", path="pipe")["error"]


@pytest.mark.parametrize("path", ["../notes2/secret.txt", "~/notes2/secret.txt", "link.txt", "door/secret.txt", "door"])
def test_nothing_leads_outside(call, notes, path):
    assert "not among" in call("read_file", path=path)["error"]
    assert "not among" in call("search_files", path=path, query="secret")["error"]


@pytest.mark.parametrize("allowed", ["~", "~/.dsh", "~/.dsh/dsh-web"])
def test_our_data_is_never_readable(call, notes, settings, allowed):
    Life.objects.update(folders=allowed)
    assert "not among" in call("read_file", path=str(settings.DATA_DIR / "secret.txt"))["error"]
    assert ".dsh" not in str(call("list_files"))


def test_an_attachment(model, user, alone, call):
    def attach(content):
        body = {"text": "See this", "files": SimpleUploadedFile("计划.txt", content)}
        return user.post(f"/chat/{alone.id}/send/", body, headers={"HX-Request": "true"})

    assert "UTF-8" in attach(b"\x89PNG\0\0\1\xff").text
    attach(b"\xef\xbb\xbfThe plan.")
    replies.write_reply(alone.messages[-1]["id"])
    assert model.requests[0]["messages"][-1]["content"] == "See this\n\n[Attached: 计划.txt]"
    assert call("read_file", path="计划.txt")["text"] == "The plan."


def test_one_attachment_can_be_searched(alone, call):
    Conversation(alone.id).attachments.create(name="notes.txt", text="one\ntwo")
    assert call("search_files", path="notes.txt", query="two")["matches"] == [
        {"path": "notes.txt", "line": 2, "text": "two"}
    ]


@pytest.mark.parametrize(
    ("names", "is_a_key"),
    [
        ("id_rsa.bak id_ed25519-work server.key.old server.pem~ credentials.json.1 deploy_key", True),
        ("secrets.prod.yaml env.local token.json", True),
        ("keys.py api_key.py secrets.py env.py tokens.json keyboard.md notes.txt.bak", False),
    ],
)
def test_copies_of_key_files_are_key_files(names, is_a_key):
    assert {bool(KEY_FILE.fullmatch(name)) for name in names.split()} == {is_a_key}
