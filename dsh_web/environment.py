"""Reading the settings that come from the environment. A wrong one is refused by name."""

import os
import secrets
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import dj_database_url
import tzlocal
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

from dsh_web.core.files import write_atomically


def seconds(name: str, default: float) -> float:
    try:
        value = float(os.environ.get(name) or default)
    except ValueError:
        value = 0
    if not 0 < value <= 86_400:
        raise ImproperlyConfigured(f"{name} must be a number of seconds, above 0 and up to 86400.")
    return value


def url(name: str, *schemes: str) -> str:
    value = os.environ.get(name, "").strip().rstrip("/")
    if value and urlsplit(value).scheme not in schemes:
        raise ImproperlyConfigured(f"{name} must start with {schemes[0]}://.")
    return value


def time_zone() -> str:
    try:
        return ZoneInfo(os.environ.get("TZ", "").lstrip(":") or tzlocal.get_localzone_name() or "UTC").key
    except (LookupError, ValueError) as error:
        raise ImproperlyConfigured("Set TZ to the name of a time zone, such as Asia/Shanghai.") from error


def secret_key(folder: Path) -> str:
    if key := os.environ.get("DSH_WEB_SECRET_KEY"):
        return key
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        if not path.exists():
            write_atomically(path, secrets.token_urlsafe(50))
    return path.read_text()


def database(folder: Path) -> dict[str, Any]:
    if address := url("DSH_WEB_DATABASE_URL", "postgresql", "postgres"):
        if not find_spec("psycopg_pool"):
            raise ImproperlyConfigured("DSH_WEB_DATABASE_URL needs psycopg. Install dsh-web's `postgres` extra.")
        config: dict[str, Any] = dict(dj_database_url.parse(address, conn_health_checks=True))
        config["OPTIONS"] = {"pool": {"min_size": 1, "max_size": 40, "timeout": 10}} | config.get("OPTIONS", {})
        return config
    path = folder / "db.sqlite3"
    if not path.exists():
        path.touch(mode=0o600)
    return {
        "ENGINE": "dsh_web.core.sqlite",
        "NAME": path,
        "OPTIONS": {
            # A deferred transaction that later writes fails at once when it meets another writer.
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            # Without secure_delete, deleted text would stay in the file's free pages.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON",
        },
    }
