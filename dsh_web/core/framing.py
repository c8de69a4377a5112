"""Letting a harness's page show ours in a frame. Only an origin that a sign-in link has vouched for may."""

import re

from django.conf import settings
from django.core import signing
from django.http import HttpRequest
from django.utils.http import urlencode

from dsh_web.core.errors import Problem
from dsh_web.core.tokens import sign_in_link

ORIGIN = re.compile(r"https?://(?:[A-Za-z0-9.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?")
#: Keys of the session.
FRAMED_BY = "framed_by"
FRAME_LANGUAGE = "frame_language"
#: A harness on a new port each time must not leave every old port trusted.
MOST_ORIGINS = 2


def frame_link(origin: str) -> str:
    """The path of a one-time sign-in link, after which that origin may frame the pages."""
    if not ORIGIN.fullmatch(origin):
        raise Problem("Give an origin, such as http://127.0.0.1:3080.")
    path = sign_in_link("")
    return f"{path}?{urlencode({'frame': signing.dumps(origin, salt=path)})}"


def trust_frame(request: HttpRequest) -> None:
    """Call it once the link has been redeemed."""
    try:
        origin = signing.loads(request.GET.get("frame", ""), salt=request.path)
    except signing.BadSignature:
        return
    others = [each for each in request.session.get(FRAMED_BY, []) if each != origin]
    request.session[FRAMED_BY] = [*others, origin][-MOST_ORIGINS:]


def is_framed(request: HttpRequest) -> bool:
    """The browser marks a frame's own navigation, and a framed page marks what it fetches."""
    return request.headers.get("Sec-Fetch-Dest") == "iframe" or request.headers.get("X-Framed") == "1"


def frame_language(request: HttpRequest) -> str | None:
    """The harness names its language in the first address, and it holds for that frame's later pages."""
    if (named := request.GET.get("frame-language")) in dict(settings.LANGUAGES):
        request.session[FRAME_LANGUAGE] = named
    language: str | None = request.session.get(FRAME_LANGUAGE)
    return language
