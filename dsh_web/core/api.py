"""What every JSON route shares: tokens, the one shape of an error, times and paging."""

import logging
import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import wraps
from typing import Annotated, Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.core.exceptions import ValidationError as ModelValidationError
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import translation
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI
from ninja.errors import HttpError, ValidationError
from ninja.parser import Parser
from ninja.security import HttpBearer
from pydantic import AfterValidator, AwareDatetime, BaseModel, BeforeValidator, Field

from dsh_web import __version__
from dsh_web.core import errors, limits
from dsh_web.core.models import Preferences, Token
from dsh_web.core.storage import is_outage
from dsh_web.core.text import parse_json
from dsh_web.core.tokens import authorize

logger = logging.getLogger(__name__)

EARLIEST = datetime(1970, 1, 2, tzinfo=UTC)
LATEST = datetime(9999, 1, 1, tzinfo=UTC)


def _plausible(at: datetime) -> datetime:
    if at < EARLIEST:
        raise ValueError("the time must lie after 1970")
    return min(at, LATEST).astimezone(UTC)


def _restore_plus(value: Any) -> Any:
    """An offset's + reads as a space in a query string that was typed by hand."""
    return re.sub(r"(T[\d:.]+) (\d\d:?\d\d)$", r"\1+\2", value[:64]) if isinstance(value, str) else value


Time = Annotated[AwareDatetime, BeforeValidator(_restore_plus), AfterValidator(_plausible)]


class Page(BaseModel):
    limit: int = Field(100, ge=0, le=10**9, description="At most 1,000 are returned")
    offset: int = Field(0, ge=0, le=10**9)

    @property
    def window(self) -> slice:
        return slice(self.offset, self.offset + min(self.limit, 1000))


class ErrorDetail(BaseModel):
    code: str
    message: str


class Error(BaseModel):
    error: ErrorDetail


def answers(schema: Any, status: int = 200) -> dict[Any, Any]:
    return {status: schema, frozenset({400, 401, 403, 404, 409, 413, 502, 503}): Error}


class Bearer(HttpBearer):
    def __init__(self, scope: str) -> None:
        super().__init__()
        self.scope = scope

    def __call__(self, request: HttpRequest) -> bool:
        return self.authenticate(request, request.headers.get("Authorization", ""))

    def authenticate(self, request: HttpRequest, token: str) -> bool:
        authorize(token, self.scope)
        translation.activate(Preferences.load().language)
        return True


agent_scope = Bearer(Token.Scope.AGENT)
full_scope = Bearer(Token.Scope.FULL)


class StorableParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return parse_json(request.body or "{}")


def as_problem(error: Exception) -> errors.Problem:
    match error:
        case errors.Problem():
            return error
        case ValidationError():  # a place starts with "body" and the view's parameter name
            places = [each | {"loc": each["loc"][2:] or each["loc"][-1:]} for each in error.errors]
            return errors.Problem(errors.explain(places))
        case ModelValidationError():
            return errors.from_validation(error)
        case HttpError(__cause__=RequestDataTooBig()) | RequestDataTooBig():
            return errors.TooLarge(f"The request is larger than the limit of {limits.BODY_BYTES // 2**20} MB.")
        case HttpError():
            return errors.Problem(f"The body is not valid JSON: {error.__cause__}")
        case IntegrityError():
            return errors.Conflict("Another request changed the same thing at the same time. Try again.")
        case _ if isinstance(error, OSError) or is_outage(error):
            logger.error("Storage is not available: %s", error)
            return errors.Unavailable(
                translation.gettext("The database or the disk is not available. Is the disk full?")
            )
    raise error


def refuse(request: HttpRequest, error: Any) -> HttpResponse:
    problem = as_problem(error)
    challenge = {"WWW-Authenticate": "Bearer"} if problem.status == 401 else None
    return JsonResponse(
        problem.body(), status=problem.status, headers=challenge, json_dumps_params={"ensure_ascii": False}
    )


def needs_token(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        try:
            agent_scope(request)
            return view(request, **kwargs)
        except errors.Problem as problem:
            return refuse(request, problem)

    return guarded


@csrf_exempt
@login_not_required
@needs_token
def unknown_route(request: HttpRequest, route: str) -> HttpResponse:
    raise errors.NotFound("There is no such route. /api/v1/openapi.json lists them; none ends in a slash.")


def build_api(*routers: str) -> NinjaAPI:
    api = NinjaAPI(
        title="dsh-web",
        version=__version__,
        urls_namespace="api",
        auth=full_scope,
        parser=StorableParser(),
        docs_url=None,
        docs_decorator=needs_token,
    )
    for kind in (Exception, ValidationError, HttpError):
        api.add_exception_handler(kind, refuse)
    for router in routers:
        api.add_router("", router)
    return api
