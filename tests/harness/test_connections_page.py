from tests.support.api import Api

PAGE = "/settings/connections/"


def test_a_harness_is_connected_heard_from_and_disconnected(user, api, settings):
    assert "If it is silent" in user.post(PAGE, {"connect": "dsh"}, follow=True).text
    api.post("/harness/dsh/events", events=[])
    assert "Last heard from" in user.get(PAGE).text
    user.post(PAGE, {"disconnect": "dsh"})
    assert not (settings.DSH_HOME / "cordis.patch.yml").exists()


def test_a_token_is_shown_once_and_can_be_revoked(user):
    secret = user.post(f"{PAGE}tokens/", {"name": "script", "scope": "agent"}).context["secret"]
    assert Api(secret).get("/tools")["tools"]
    assert secret not in user.get(f"{PAGE}tokens/").text
    user.post(f"{PAGE}tokens/", {"revoke": "script"})
    Api(secret).get("/tools", 401)
