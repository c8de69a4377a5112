"""Importing and exporting on the page."""

import io
import zipfile

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_http_methods, require_safe

from dsh_web.core.pages import Request, download, page_or_part
from lives.exporting import as_markdown
from lives.identity import IdentityError
from lives.importing.importer import STATES, Importer
from lives.models import Life


@require_http_methods(["GET", "POST"])
def import_files(request: Request) -> HttpResponse:
    """The page's script sends a folder in batches, and so can show its progress."""
    importer = Importer(memory=True, account=request.user)
    uploads = ((str(upload.name), upload.read()) for upload in request.FILES.getlist("files"))
    outcomes = list(importer.from_uploads(uploads))
    counts = [(state, label, importer.counts[state]) for state, label in STATES.items()]
    context = {"outcomes": outcomes, "counts": counts}
    return page_or_part(request, "lives/import.html", "outcomes", context)


@require_safe
def export_one(request: Request, id: str) -> HttpResponse:
    return download(f"{id}.md", as_markdown(get_object_or_404(Life, pk=id)))


@require_safe
def export_all(request: Request) -> HttpResponse:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for life in Life.objects.iterator():
            try:
                archive.writestr(f"{life.id}.md", as_markdown(life))
            except IdentityError as error:
                archive.writestr(f"{life.id}.not-exported.txt", str(error))
    return download("digital-lives.zip", data.getvalue(), "application/zip")
