from django.urls import reverse

from dsh_web.core.models import Token
from dsh_web.core.tokens import create_token


def test_connecting_and_disconnecting(user, settings):
    patch = settings.DSH_HOME / "cordis.patch.yml"
    assert "There is no such harness" in user.post(reverse("connect"), {"connect": "other"}, follow=True).text
    user.post(reverse("connect"), {"connect": "dsh"})
    assert patch.exists()
    user.post(reverse("disconnect"), {"disconnect": "dsh"})
    assert not patch.exists()


def test_revoking(user):
    create_token("script", "agent")
    assert "There is no token named" in user.post(reverse("token-revoke"), {"revoke": "a\0"}, follow=True).text
    user.post(reverse("token-revoke"), {"revoke": "script"})
    assert not Token.objects.filter(name="script").exists()
