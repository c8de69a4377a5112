from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from dsh_web.core.pages import Request
from dsh_web.harness import health
from senses.catalogue import Sense
from senses.sentences import SENTENCES
from senses.sight import look
from senses.workspaces import Directory
from voice.models import Entry


@login_not_required
@never_cache
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        failing = health.late_ticks()
    except DatabaseError:
        failing = ["database"]
    return JsonResponse({"ok": not failing, "failing": failing}, status=503 if failing else 200)


@require_safe
def home(request: Request) -> HttpResponse:
    directory = Directory()
    sight = look(directory.default, disabled=directory.config.disabled)
    context = {
        "sight": sight,
        "senses": [(sense, SENTENCES[sense](sight)) for sense in Sense if sense not in sight.disabled],
        "entries": Entry.objects.order_by("-at", "-pk")[:5],
        "warnings": health.warnings(directory.default),
    }
    return render(request, "harness/home.html#now" if request.htmx else "harness/home.html", context)
