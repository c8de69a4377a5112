"""A life as Agent Markdown that imports back the same."""

import yaml

from lives.models import Life


def as_markdown(life: Life) -> str:
    fields = {
        "id": life.id,
        "name": life.name,
        "description": life.description,
        "category": life.category,
        "custom_category": life.custom_category,
        "tags": life.tags,
        "api_model": life.model,
        "greeting": life.greeting,
        "moody": life.moody,
    }
    given = {key: value for key, value in fields.items() if value} | ({} if life.enabled else {"enabled": False})
    head = yaml.safe_dump(given, allow_unicode=True, sort_keys=False, width=10**6)
    return f"---\n{head}---\n{life.read_identity()}\n"
