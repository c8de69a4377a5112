from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import translation
from django.utils.cache import patch_vary_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from dsh_web.core.api import as_problem
from dsh_web.core.errors import NotFound, Problem
from dsh_web.core.framing import FRAMED_BY, frame_language, is_framed
from dsh_web.core.pages import back
from dsh_web.core.storage import is_outage

Handler = Callable[[HttpRequest], HttpResponse]

POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


def framing(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info.startswith("/api/"):
            return get_response(request)
        request.framed = is_framed(request)  # type: ignore[attr-defined]
        if is_framed(request) and (language := frame_language(request)):
            translation.activate(language)
        response = get_response(request)
        if origins := request.session.get(FRAMED_BY):
            ancestors = f"frame-ancestors {' '.join(origins)}"
            response["Content-Security-Policy"] = POLICY.replace("frame-ancestors 'none'", ancestors)
            response.xframe_options_exempt = True
        patch_vary_headers(response, ["Sec-Fetch-Dest"])
        return response

    return middleware


def plain_refusals(get_response: Handler) -> Handler:
    """PostgreSQL raises on a NUL in any lookup, so none gets as far as a view. The API's 405 is JSON too."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return JsonResponse(Problem("The address contains a NUL character.").body(), status=400)
        response = get_response(request)
        if response.status_code == 405 and request.path_info.startswith("/api/"):
            error = {"code": "method_not_allowed", "message": f"This route takes {response['Allow']}."}
            return JsonResponse({"error": error}, status=405, headers={"Allow": response["Allow"]})
        return response

    return middleware


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    def process_view(self, request: HttpRequest, view_func: Any, view_args: Any, view_kwargs: Any) -> Any:
        if request.path_info.startswith("/api/"):  # a token is asked for instead
            return None
        refusal = super().process_view(request, view_func, view_args, view_kwargs)
        if refusal and "HX-Request" in request.headers:  # or the sign-in page would be swapped into a fragment
            return HttpResponseClientRedirect(reverse("sign-in"))
        return refusal


class ShowProblemsMiddleware(MiddlewareMixin):
    """A refusal goes back to the page that the user came from, as a message."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Http404) and "HX-Request" in request.headers:
            error = NotFound(_("This page does not exist, or what it showed has been deleted."))
        if not (isinstance(error, Problem | ValidationError) or is_outage(error)):
            return None
        problem = as_problem(error)
        if "HX-Request" in request.headers:
            return HttpResponse(str(problem), "text/plain; charset=utf-8", problem.status)
        if request.method != "POST" or is_outage(error):  # a message would need a write too
            return render(request, "404.html", {"problem": problem}, status=problem.status)
        messages.error(request, str(problem))
        return back(request)
