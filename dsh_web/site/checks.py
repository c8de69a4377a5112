"""System checks: `dsh-web check` runs them."""

import os
import stat
from typing import Any

from django.conf import settings
from django.core import checks


@checks.register()
def data_folder_is_private(**_options: Any) -> list[checks.CheckMessage]:
    if os.name == "nt" or not settings.DATA_DIR.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        return []
    message = f"Other users can open {settings.DATA_DIR}, which holds the model keys."
    return [checks.Warning(message, hint=f"Run: chmod 700 {settings.DATA_DIR}", id="dsh_web.W001")]


@checks.register()
def several_processes_have_postgresql(**_options: Any) -> list[checks.CheckMessage]:
    if not settings.REDIS_URL or "postgresql" in settings.DATABASES["default"]["ENGINE"]:
        return []
    message = "DSH_WEB_REDIS_URL is set, but the database is SQLite, which several machines cannot share."
    return [checks.Warning(message, hint="Set DSH_WEB_DATABASE_URL, or unset DSH_WEB_REDIS_URL.", id="dsh_web.W002")]
