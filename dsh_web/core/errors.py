"""Failures that a user or a model can act on. The API, the pages and the commands all show their message."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError


class Problem(Exception):
    status = 400
    code = "bad_input"

    def body(self) -> dict[str, Any]:
        return {"error": {"code": self.code, "message": str(self)}}


class Unauthorized(Problem):
    status = 401
    code = "unauthorized"


class Forbidden(Problem):
    status = 403
    code = "forbidden"


class NotFound(Problem):
    status = 404
    code = "not_found"


class Conflict(Problem):
    status = 409
    code = "conflict"


class Disabled(Conflict):
    code = "disabled"


class TooLarge(Problem):
    status = 413
    code = "too_large"


class Unavailable(Problem):
    status = 503
    code = "unavailable"


def explain(errors: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's first few errors on one line, each with its place, such as `events[2].kind`."""
    lines = []
    for error in list(errors)[:5]:
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"]).lstrip(".")
        message = error["msg"].removeprefix("Value error, ")
        lines.append(f"{place[:200]}: {message}" if place else message)
    return "; ".join(lines)


def from_validation(error: ValidationError) -> Problem:
    fields = error.update_error_dict({})
    message = " ".join(
        text if field == NON_FIELD_ERRORS else f"{field}: {text}"
        for field, errors in fields.items()
        for text in ValidationError(errors).messages
    )
    codes = {each.code for errors in fields.values() for each in errors}
    if "too_large" in codes:
        return TooLarge(message)
    return Conflict(message) if codes == {"unique"} else Problem(message)
