"""A life as Agent Markdown that imports back the same."""

import yaml
from django.utils.crypto import salted_hmac

from lives.models import Life


def folders_seal(folders: str) -> str:
    """Shows that this installation wrote the list. Somebody else's file must not give its life access to files."""
    return salted_hmac("lives.folders", folders, algorithm="sha256").hexdigest()[:32]


def as_markdown(life: Life) -> str:
    fields = {
        "id": life.id,
        "name": life.name,
        "description": life.description or life.name,  # Claude Code loads no agent without one
        "category": life.category,
        "custom_category": life.custom_category,
        "tags": life.tags,
        "api_model": life.model,
        "greeting": life.greeting,
        "moody": life.moody,
        "folders": life.folders.splitlines(),
        "folders_seal": life.folders and folders_seal(life.folders),
    }
    given = {key: value for key, value in fields.items() if value} | ({} if life.enabled else {"enabled": False})
    head = yaml.safe_dump(given, allow_unicode=True, sort_keys=False, width=10**6)
    return f"---\n{head}---\n{life.read_identity()}\n"
