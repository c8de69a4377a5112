"""connection.json, from which the bridge and the hook learn our address and their token."""

import json
import socket
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _
from filelock import FileLock

from dsh_web.core.files import write_atomically
from dsh_web.core.models import Token
from dsh_web.core.tokens import create_token, digest, revoke_token

DEFAULT_PORT = 3180
TOKEN_NAME = "harness"


def _path() -> Path:
    return settings.DATA_DIR / "connection.json"


def _read() -> dict[str, str]:
    try:
        return dict(json.loads(_path().read_bytes()))
    except (FileNotFoundError, ValueError):
        return {}


def local_url() -> str:
    """Where the app listens, or last did."""
    return _read().get("url", f"http://127.0.0.1:{DEFAULT_PORT}")


def agent_token() -> str:
    return _read().get("token", "")


def is_revoked() -> bool:
    token = agent_token()
    return bool(token) and not Token.objects.filter(digest=digest(token)).exists()


def browser_url() -> str:
    return settings.PUBLIC_URL or local_url()


def is_serving() -> bool:
    if not _path().exists():
        return False
    address = urlsplit(local_url())
    try:
        socket.create_connection((address.hostname, address.port or address.scheme), timeout=1).close()
    except OSError:
        return False
    return True


def publish(url: str) -> str:
    """Write the file and return its token, which stays the same until it is revoked."""
    with FileLock(settings.DATA_DIR / "connection.lock"):
        token = agent_token()
        if not Token.objects.filter(digest=digest(token)).exists():
            Token.objects.filter(name=TOKEN_NAME).delete()
            token = create_token(TOKEN_NAME, Token.Scope.AGENT)
        write_atomically(_path(), json.dumps({"url": url, "token": token}))
    return token


def revoke(name: str) -> str:
    """Revoke a token, and say what follows. The bridge and the hook are not left without one."""
    revoke_token(name)
    if name != TOKEN_NAME:
        return _("Revoked “%(name)s”.") % {"name": name}
    publish(local_url())
    return _("The harnesses have a new token. Connect Claude Code and Codex again.")
