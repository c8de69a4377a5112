"""The `@@` lines at the top of a lore entry."""

import re

NUMBER = re.compile(r"[0-9]{1,9}")
WITH_NUMBER = {"scan_depth", "activate_only_after", "activate_only_every", "is_greeting"}
WITH_KEYS = {"additional_keys", "exclude_keys"}
AFTER_MATCH = {"keep_activate_after_match", "dont_activate_after_match"}
BARE = {"activate", "dont_activate", "ignore_on_max_context", *AFTER_MATCH}


def split(content: str) -> tuple[dict[str, str], str]:
    """The decorators that are followed here, and the text without any. `@@@` is a fallback for the one before.

    Only `additional_keys` may come more than once, and its values are then one a line.
    """
    decorators: dict[str, str] = {}
    lines = content.strip().split("\n")
    was_followed = False
    for number, line in enumerate(lines):
        if not line.strip():
            continue
        if not line.startswith("@@"):
            return decorators, "\n".join(lines[number:])
        if line.startswith("@@@") and was_followed:
            continue
        name, _space, value = line.lstrip("@").strip().partition(" ")
        was_followed = _is_followed(name, value.strip())
        if was_followed and name == "additional_keys" and name in decorators:
            decorators[name] += "\n" + value.strip()
        elif was_followed:
            decorators.setdefault(name, value.strip())
    return decorators, ""


def _is_followed(name: str, value: str) -> bool:
    if name in WITH_NUMBER:
        return bool(NUMBER.fullmatch(value))
    if name in WITH_KEYS:
        return bool(value.strip(", "))
    return name in BARE
