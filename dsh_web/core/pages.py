"""What the apps' views share."""

from collections.abc import AsyncIterator, Iterable
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Page
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django_htmx.middleware import HtmxDetails

CHUNK_BYTES = 2**20


class Request(HttpRequest):
    """A request that has passed our middleware."""

    user: User
    htmx: HtmxDetails


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def page_or_part(request: Request, template: str, part: str, context: dict[str, Any]) -> HttpResponse:
    response = render(request, f"{template}#{part}" if request.htmx else template, context)
    response["Vary"] = "HX-Request"  # or Back would show the bare fragment
    return response


def pager(page: "Page[Any]") -> dict[str, int]:
    """The numbers of the pages on either side, or 0."""
    return {"newer": page.number - 1, "older": page.has_next() and page.number + 1}


def back(request: HttpRequest) -> HttpResponse:
    """To the page that the form was on."""
    url = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(url, request.get_host()) and "/" in url
    return redirect(url if is_ours else "home")


def saved(request: HttpRequest, route: str, *args: object) -> HttpResponse:
    messages.success(request, _("Saved."))
    return redirect(route, *args)


def download(name: str, content: str | bytes, kind: str = "text/markdown; charset=utf-8") -> HttpResponse:
    return HttpResponse(content, kind, headers={"Content-Disposition": content_disposition_header(True, name) or ""})


def long_download(name: str, parts: Iterable[str], kind: str = "text/markdown; charset=utf-8") -> HttpResponseBase:
    """It goes through a temporary file: under ASGI, Django would gather a plain iterator in memory."""
    file = SpooledTemporaryFile(CHUNK_BYTES)  # noqa: SIM115 - the response closes it
    for part in parts:
        file.write(part.encode())
    size = file.tell()
    file.seek(0)
    if size <= CHUNK_BYTES:
        with file:
            return download(name, file.read(), kind)
    headers = {"Content-Disposition": content_disposition_header(True, name) or "", "Content-Length": str(size)}
    return StreamingHttpResponse(_chunks(file), kind, headers=headers)


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    with file:
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
