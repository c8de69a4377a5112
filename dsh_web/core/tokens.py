"""API tokens and one-time sign-in links. Only their digests are stored."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core.errors import Forbidden, NotFound, Unauthorized
from dsh_web.core.models import SignInLink, Token

LINK_LIFETIME = timedelta(minutes=30)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def create_token(name: str, scope: str = Token.Scope.FULL) -> str:
    secret = f"dshw_{secrets.token_urlsafe(32)}"
    token = Token(name=name.strip(), scope=scope, digest=digest(secret))
    token.full_clean()
    token.save()
    return secret


def revoke_token(name: str) -> None:
    if not Token.objects.filter(name=name).delete()[0]:
        raise NotFound(_("There is no token named “%(name)s”.") % {"name": name})


def authorize(header: str, scope: str) -> None:
    """Check an Authorization header against the scope that a route needs."""
    scheme, _space, secret = header.partition(" ")
    scopes = Token.objects.filter(digest=digest(secret.strip())).values_list("scope", flat=True).order_by()
    held = next(iter(scopes), None) if scheme.lower() == "bearer" else None
    if held is None:
        raise Unauthorized(
            "Send a valid token as “Authorization: Bearer TOKEN”. `dsh-web token create NAME` makes one."
        )
    if held not in (scope, Token.Scope.FULL):
        raise Forbidden("This route needs a token with the full scope. `dsh-web token create NAME` makes one.")


def owner() -> User:
    """The first account. It has no password until its holder sets one."""
    if user := User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first():
        return user
    rights = {"is_superuser": True, "is_staff": True, "is_active": True}
    user, created = User.objects.update_or_create(username="owner", defaults=rights)
    if created:
        user.set_unusable_password()
        user.save()
    return user


def sign_in_link(base_url: str) -> str:
    now, secret = timezone.now(), secrets.token_urlsafe(24)
    SignInLink.objects.filter(expires_at__lt=now).delete()
    SignInLink.objects.create(user=owner(), digest=digest(secret), expires_at=now + LINK_LIFETIME)
    return base_url + reverse("sign-in-link", args=[secret])


def redeem_link(secret: str) -> User | None:
    links = SignInLink.objects.filter(digest=digest(secret), expires_at__gt=timezone.now(), user__is_active=True)
    link = links.select_related("user").first()
    # Of two requests at once, only one deletes the row.
    return link.user if link and link.delete()[0] else None
