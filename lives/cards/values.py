"""Values from a card's JSON. Real cards have nulls and wrong types anywhere."""

import math
import re
from typing import Any

LARGEST_NUMBER = 2**31 - 1
NUMBER = re.compile(r"-?[0-9]{1,20}(\.[0-9]{1,20})?")


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def strings(value: Any) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [str(item) for item in items if type(item) in (str, int) and str(item).strip()]


def number(value: Any) -> int | None:
    if isinstance(value, str) and NUMBER.fullmatch(value.strip()):
        value = float(value)
    if type(value) not in (int, float):
        return None
    return int(max(-LARGEST_NUMBER, min(value, LARGEST_NUMBER)))


def is_true(value: Any) -> bool:
    return value in (True, "true")


def finite(node: Any) -> Any:
    """A copy without NaN and Infinity, which Python reads and no database takes as JSON."""
    if isinstance(node, dict):
        return {key: finite(value) for key, value in node.items()}
    if isinstance(node, list):
        return [finite(item) for item in node]
    return None if isinstance(node, float) and not math.isfinite(node) else node
