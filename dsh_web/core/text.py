"""Making outside text safe to store and short enough to show."""

import json
import re
from typing import Any

UNSTORABLE = re.compile("[\0\ud800-\udfff]")
ESCAPED_UNSTORABLE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def storable(text: str) -> str:
    """PostgreSQL cannot hold NUL, and UTF-8 cannot hold half a surrogate pair."""
    if text.isascii():
        return text.replace("\0", "\ufffd")
    return UNSTORABLE.sub("\ufffd", text)


def parse_json(source: str | bytes) -> Any:
    """JSON whose strings are all storable. Raises ValueError."""
    text = source.decode("utf-8-sig") if isinstance(source, bytes) else source
    try:
        data = json.loads(text)
        return _storable_tree(data) if ESCAPED_UNSTORABLE.search(text) else data
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _storable_tree(node: Any) -> Any:
    if isinstance(node, dict):
        return {storable(key): _storable_tree(value) for key, value in node.items()}
    if isinstance(node, list):
        return [_storable_tree(item) for item in node]
    return storable(node) if isinstance(node, str) else node


def compact_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def one_line(text: str) -> str:
    return " ".join(CONTROL.sub(" ", text).split())


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def clip_bytes(text: str, size: int) -> str:
    data = text.encode()
    return text if len(data) <= size else data[: max(0, size - 3)].decode(errors="ignore") + "…"


def with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
