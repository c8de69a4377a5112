"""A lore entry from its JSON and back, in the specification's form and in SillyTavern's."""

from typing import Any

from dsh_web.core.text import clip, one_line
from lives.cards.models import LoreEntry, lines_of
from lives.cards.values import is_true, mapping, number, string, strings

#: The fields of an entry that go into an export as they are.
PLAIN_FIELDS = ("content", "enabled", "constant", "insertion_order", "priority")
#: A SillyTavern lorebook's names for an entry's fields, and a card's.
WORLD_FIELDS = {
    "uid": "id",
    "key": "keys",
    "keysecondary": "secondary_keys",
    "order": "insertion_order",
    "comment": "comment",
    "content": "content",
    "constant": "constant",
    "selective": "selective",
}
#: Likewise for what a card keeps under `extensions`, where the names differ.
WORLD_SETTINGS = {
    "caseSensitive": "case_sensitive",
    "matchWholeWords": "match_whole_words",
    "scanDepth": "scan_depth",
    "excludeRecursion": "exclude_recursion",
    "preventRecursion": "prevent_recursion",
    "displayIndex": "display_index",
}


def read_entry(fields: dict[str, Any]) -> LoreEntry:
    if "key" in fields and "keys" not in fields:
        fields = _from_world(fields)
    is_selective = bool(fields.get("selective"))
    used = {"keys", *PLAIN_FIELDS, *(["secondary_keys"] if is_selective else [])}
    return LoreEntry(
        keys=_key_lines(fields.get("keys")),
        secondary_keys=_key_lines(fields.get("secondary_keys")) if is_selective else "",
        content=string(fields.get("content")),
        enabled=fields.get("enabled") not in (False, "false"),
        constant=is_true(fields.get("constant")),
        insertion_order=number(fields.get("insertion_order")) or 0,
        priority=number(fields.get("priority")),
        original={name: value for name, value in fields.items() if name not in used},
        **_interpreted(fields),
    )


def write_entry(entry: LoreEntry) -> dict[str, Any]:
    """What was not edited here goes out as it came."""
    extensions = dict(entry.extensions)
    fields = {"use_regex": False, **entry.original, "keys": entry.key_list, "extensions": extensions}
    fields |= {name: getattr(entry, name) for name in PLAIN_FIELDS if getattr(entry, name) is not None}
    if entry.secondary_keys or fields.get("selective"):
        fields["selective"] = True
        fields["secondary_keys"] = lines_of(entry.secondary_keys)
    edited = {name for name, value in _interpreted(entry.original).items() if getattr(entry, name) != value}
    fields |= {name: getattr(entry, name) for name in edited & {"name", "use_regex", "case_sensitive"}}
    if "case_sensitive" in edited and "case_sensitive" in extensions:
        extensions["case_sensitive"] = entry.case_sensitive
    if "whole_words" in edited:
        extensions["match_whole_words"] = entry.whole_words
    if "secondary_logic" in edited:
        extensions["selectiveLogic"] = entry.secondary_logic
    if "use_regex" in edited and entry.use_regex:
        extensions.pop("display_index", None)  # or the mark would pass for SillyTavern's
    return fields


def _interpreted(fields: dict[str, Any]) -> dict[str, Any]:
    """The columns that are not a plain copy of one field."""
    settings = mapping(fields.get("extensions"))
    logic = number(settings.get("selectiveLogic"))
    # It marks every entry with `use_regex`, and takes only /pattern/flags as a pattern.
    is_from_sillytavern = "display_index" in settings
    return {
        "name": clip(one_line(string(fields.get("name")) or string(fields.get("comment"))), 200),
        "case_sensitive": is_true(fields.get("case_sensitive")) or is_true(settings.get("case_sensitive")),
        "use_regex": is_true(fields.get("use_regex")) and not is_from_sillytavern,
        "whole_words": is_true(settings.get("match_whole_words")),
        "secondary_logic": logic if logic in LoreEntry.Logic.values else LoreEntry.Logic.ANY,
    }


def _from_world(world: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {"enabled": world.get("enabled", True) and not world.get("disable")}
    settings = dict(mapping(world.get("extensions")))
    for name, value in world.items():
        if name in WORLD_FIELDS:
            fields[WORLD_FIELDS[name]] = value
        elif name not in ("enabled", "disable", "extensions"):
            settings[WORLD_SETTINGS.get(name, name)] = value
    return fields | {"extensions": settings}


def _key_lines(value: Any) -> str:
    keys = value.split(",") if isinstance(value, str) else value
    return "\n".join(key.strip() for key in strings(keys))
