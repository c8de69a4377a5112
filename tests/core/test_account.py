import pytest
from django.core.management import CommandError

from dsh_web.core.models import Token
from dsh_web.core.tokens import sign_in_link
from tests.support.api import Api


def test_a_link_works_once(client, mind):
    link = sign_in_link("")
    assert client.get(link, follow=True).request["PATH_INFO"] == "/"
    client.logout()
    assert "has been used" in client.get(link, follow=True).text


def test_a_link_expires(clock, client, mind):
    link = sign_in_link("")
    clock.shift(1801)
    assert client.get(link).url == "/sign-in/"


def test_the_owner_sets_a_password_and_signs_in_with_it(user):
    user.post("/settings/password/", {"new_password1": "a long way home", "new_password2": "a long way home"})
    user.logout()
    assert user.post("/sign-in/", {"username": "owner", "password": "a long way home"}).url == "/"


def test_a_token_is_printed_alone_stored_hashed_and_can_be_revoked(command, mind):
    [secret] = command("token", "create", "script").splitlines()
    assert secret not in str(list(Token.objects.values()))
    assert Api(secret).get("/minds")["total"] == 1
    with pytest.raises(CommandError, match="exists"):
        command("token", "create", "script")
    command("token", "revoke", "script")
    Api(secret).get("/minds", 401)


def test_open_prints_a_working_link(command, client, mind):
    assert client.get(command("open").split()[0].removeprefix("http://127.0.0.1:3180")).url == "/"
