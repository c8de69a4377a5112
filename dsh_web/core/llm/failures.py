"""Turning an endpoint's refusal into a plain diagnosis."""

from typing import Any

from django.utils.translation import gettext as _

from dsh_web.core.llm.parts import Cause, ModelError
from dsh_web.core.text import clip, one_line, parse_json


def from_response(status: int, body: bytes, retry_after: str = "") -> ModelError:
    try:
        data = parse_json(body)
        error = data.get("error", data) if isinstance(data, dict) else data
    except ValueError:
        error = body.decode(errors="replace")
    return from_error(error, status, float(retry_after) if retry_after.isdecimal() else 0)


def from_error(error: Any, status: int = 0, wait: float = 0) -> ModelError:
    """`status` is 0 for an error that came inside a 200, which may name its own."""
    details = error if isinstance(error, dict) else {"message": error}
    code = details.get("code")
    status = status or (code if isinstance(code, int) else 500)
    if status == 401:
        # Not the endpoint's own words: some quote the key.
        return ModelError(_("The endpoint refused the API key. Check it under Settings → Models."), Cause.ACCOUNT)
    if status == 402 or code == "insufficient_quota":
        return ModelError(_("The account at the endpoint has no balance left."), Cause.ACCOUNT)
    if status == 429:
        diagnosis = _("The endpoint is limiting requests.")
    elif status == 404:
        diagnosis = _("The endpoint does not know this model or address. A base URL usually ends in /v1.")
    elif status >= 500 or status == 408:
        diagnosis = _("The endpoint had an error of its own.")
    else:
        diagnosis = _("The endpoint refused the request.")
    cause = Cause.TRANSIENT if status in (408, 429) or status >= 500 else Cause.REQUEST
    said = clip(one_line(str(details.get("message") or "")), 500)
    return ModelError(f"{diagnosis} (HTTP {status}) {said}".strip(), cause, http_status=status, wait=wait)
