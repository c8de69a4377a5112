"""Turning an endpoint's refusal into a plain diagnosis."""

import math
import re
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core.llm.parts import Cause, ModelError
from dsh_web.core.text import clip, one_line, parse_json

#: An error's code or type. Several vendors send these with the status of a rate limit or a bad request.
NO_BALANCE = re.compile(
    r"insufficient_(?:quota|balance)|credit_balance|spend_limit|billing_hard_limit|exceeded_current_quota"
    r"|arrearage|accountoverdue|^1113$|^30001$",
    re.IGNORECASE,
)
NO_BALANCE_SAID = re.compile(
    r"insufficient (?:account )?(?:balance|credits)|balance is (?:insufficient|too low)|余额不足|欠费", re.IGNORECASE
)
BAD_KEY = re.compile(r"API key not valid|valid API key|API key expired")
WRONG_ADDRESS = "Unexpected endpoint or method"


def from_response(status: int, body: bytes, retry_after: str = "") -> ModelError:
    try:
        data = parse_json(body)
    except ValueError:
        data = body.decode(errors="replace")
    if isinstance(data, list) and data:
        data = data[0]
    error = data.get("error", data) if isinstance(data, dict) else data
    return from_error(error, status, _seconds(retry_after))


def from_error(error: Any, status: int = 0, wait: float = 0) -> ModelError:
    """`status` is 0 for an error that came inside a 200, which may name its own."""
    details = error if isinstance(error, dict) else {"message": error}
    code = details.get("code")
    said = _said(details)
    if not status:
        status = _implied_status(code, said)
    if status == 401 or BAD_KEY.search(said):
        # Not the endpoint's own words: some quote the key.
        return ModelError(_("The endpoint refused the API key. Check it under Settings → Models."), Cause.ACCOUNT)
    names = (str(code), str(details.get("type")))
    if status == 402 or any(map(NO_BALANCE.search, names)) or NO_BALANCE_SAID.search(said):
        return ModelError(_("The account at the endpoint has no balance left."), Cause.ACCOUNT)
    cause = Cause.TRANSIENT if status in (408, 429) or status >= 500 else Cause.REQUEST
    return ModelError(f"{_diagnosis(status)} (HTTP {status}) {said}".strip(), cause, http_status=status, wait=wait)


def from_finish_reason(reason: str, error: Any) -> ModelError | None:
    if reason in ("content_filter", "sensitive"):
        return ModelError(_("The endpoint's content filter stopped the reply."))
    if reason == "model_context_window_exceeded":
        return ModelError(_("The request is longer than the model's context. Set its size under Settings → Models."))
    if reason in ("error", "aborted", "insufficient_system_resource", "network_error"):
        return from_error(error or reason)
    return None


def not_a_completion() -> ModelError:
    return ModelError(_("The endpoint's answer is not a chat completion. Check its URL."))


def _implied_status(code: object, said: str) -> int:
    if isinstance(code, int) and code < 600:
        return code
    return 404 if WRONG_ADDRESS in said else 500


def _diagnosis(status: int) -> str:
    if status == 429:
        return _("The endpoint is limiting requests.")
    if 300 <= status < 400:
        return _("The endpoint has moved, or this is a sign-in page. Check its URL, and whether it needs https.")
    if status == 404:
        return _("The endpoint does not know this model or address. A base URL usually ends in /v1.")
    if status >= 500 or status == 408:
        return _("The endpoint had an error of its own.")
    return _("The endpoint refused the request.")


def _said(details: dict[str, Any]) -> str:
    """A router keeps its provider's own words in the metadata."""
    message = str(details.get("message") or details.get("detail") or "")
    if message.lstrip().startswith("<"):  # a web page
        return ""
    metadata = details.get("metadata")
    raw = metadata.get("raw") if isinstance(metadata, dict) else None
    return clip(one_line(f"{message} {raw or ''}"), 500)


def _seconds(retry_after: str) -> float:
    """It may be a number or a date."""
    with suppress(ValueError):
        seconds = float(retry_after)
        return max(0.0, seconds) if math.isfinite(seconds) else 0
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(retry_after) - timezone.now()).total_seconds())
    return 0
