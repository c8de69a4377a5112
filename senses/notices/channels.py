"""The places outside the app that notices go to. A channel's URL is a secret, so it is not in the database."""

import json
import logging
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from filelock import FileLock

from dsh_web.core.errors import Problem
from dsh_web.core.files import write_atomically
from dsh_web.core.redaction import redact
from dsh_web.core.text import clip, one_line

#: Chat services read `@all`, `<!channel>` and `<at …>` as a call to everyone, and `[…](…)` as a link.
HARMLESS = str.maketrans("@<>[]", "＠‹›［］")
SEND_SECONDS = 30
BETWEEN_URLS = re.compile(r"\s+|,(?=\s*\w+://)")


@dataclass(frozen=True)
class Channel:
    url: str = field(repr=False)
    from_environment: bool = False

    @property
    def key(self) -> str:
        return salted_hmac("senses.notices", self.url, algorithm="sha256").hexdigest()[:32]

    @property
    def label(self) -> str:
        scheme, separator, _rest = self.url.partition("://")
        return f"{scheme[:20] if separator else ''}://… ({self.key[:4]})"


class NotDelivered(Problem):
    pass


def _path() -> Path:
    return settings.DATA_DIR / "channels.json"


def _saved() -> list[str]:
    return json.loads(_path().read_bytes()) if _path().exists() else []


def channels() -> list[Channel]:
    named = filter(None, BETWEEN_URLS.split(os.environ.get("DSH_WEB_NOTIFY_URLS", "")))
    found = {url: Channel(url) for url in _saved()} | {url: Channel(url, from_environment=True) for url in named}
    return list(found.values())


def add_channel(url: str) -> None:
    _service(url)
    with FileLock(settings.DATA_DIR / "channels.lock"):
        write_atomically(_path(), json.dumps(list(dict.fromkeys([*_saved(), url]))))


def remove_channel(key: str) -> None:
    with FileLock(settings.DATA_DIR / "channels.lock"):
        write_atomically(_path(), json.dumps([url for url in _saved() if Channel(url).key != key]))


def send(channel: Channel, text: str) -> None:
    """Raises NotDelivered, with what the service said."""
    body = redact(text).translate(HARMLESS)
    logged: list[str] = []
    result = _service(channel.url).notify(
        body,
        "dsh-web",
        body_format="text",
        timeout=SEND_SECONDS,
        log_level=logging.DEBUG,
        log_callback=lambda entry, _service: logged.append(entry.message),
    )
    if not result:
        raise NotDelivered(_diagnosis(logged, channel.url))


def _service(url: str) -> Any:
    import apprise  # it takes a second and 30 MB, which most users should never pay

    # Its messages can quote a URL, so they never reach the app's log.
    log = logging.getLogger("apprise")
    log.propagate = False
    log.setLevel(logging.DEBUG)
    service = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False, image_url_mask="", image_url_logo=""))
    if not service.add([url]):
        raise NotDelivered(_("This is not a URL that Apprise knows, or a part of it is missing. See the examples."))
    return service


def _diagnosis(logged: list[str], url: str) -> str:
    """Apprise gives the cause of a failure only in its log."""
    cause = " ".join(line for line in logged if "Exception:" in line[:40]).lower()
    if "timed out" in cause:
        return _("The service did not answer in time.")
    if "refused" in cause:
        return _("The connection was refused. Check the host and the port.")
    if "resolve" in cause:
        return _("The host's name could not be found.")
    if "ssl" in cause:
        return _("The secure connection failed. Check the certificate, and whether the service uses HTTPS.")
    said = " ".join(line for line in logged if line.startswith(("Failed", "A Connection error", "Connection error")))
    return _("The service did not take the notice. %(why)s") % {"why": _without_secrets(said, url)}


def _without_secrets(text: str, url: str) -> str:
    for part in sorted(re.findall(r"[\w.%+-]{4,}", url.partition("://")[2]), key=len, reverse=True):
        text = text.replace(part, "…")
    return clip(one_line(text), 300)
