import pytest
from django.core.management import CommandError

from dsh_web.core import connection
from dsh_web.harness.connectors import patch_rows
from tests.support.api import Api

FILES = [
    b"",
    b"[]\n",
    b"# only a comment",
    b"# mine\n- id: a   # why\n  config:\n    key: !!js process.env.X\n\n# the end\n",
    b"\xef\xbb\xbf- id: a\r\n  disabled: true\r\n",
    b"---\n  - id: a\n...\n",
    b"[{id: a}, {id: b}]",
]


@pytest.fixture
def patch(settings):
    return settings.DSH_HOME / "cordis.patch.yml"


@pytest.mark.parametrize("content", FILES)
def test_connect_twice_and_remove_leaves_the_file_as_it_was(command, patch, content):
    patch.write_bytes(content)
    before = len(patch_rows.rows(content.decode("utf-8-sig")))
    assert "not an order" in command("connect", "dsh")
    command("connect", "dsh")
    assert len(patch_rows.rows(patch.read_text("utf-8-sig"))) == before + 1
    assert [backup.read_bytes() for backup in patch.parent.glob("*.bak")] == [content]
    command("connect", "dsh", "--remove")
    assert patch.read_bytes() == content


def test_remove_keeps_what_the_user_added_since(command, patch):
    command("connect", "dsh")
    patch.write_text(patch.read_text() + "# later\n- id: b\n")
    command("connect", "dsh", "--remove")
    assert patch.read_text() == "# later\n- id: b\n"


@pytest.mark.parametrize("content", [b"- a: [", b"key: value", b"\xff\xfe-\x00"])
def test_a_file_that_cannot_be_parsed_is_left_alone(command, patch, content):
    patch.write_bytes(content)
    with pytest.raises(CommandError, match="left alone"):
        command("connect", "dsh")
    assert patch.read_bytes() == content


def test_autostart_stays_until_it_is_switched_off(command, settings):
    there = []
    for flags in (["--autostart"], [], ["--no-autostart"]):
        command("connect", "dsh", *flags)
        there.append((settings.DATA_DIR / "autostart-dsh.json").exists())
    assert there == [True, True, False]


def test_revoking_the_harnesses_token_gives_them_another(command):
    old = connection.publish(connection.local_url())
    assert "new token" in command("token", "revoke", "harness")
    Api(old).get("/tools", 401)
    assert Api(connection.agent_token()).get("/tools")
