from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from dsh_web.core.llm.targets import target_or_none
from dsh_web.core.models import Purpose
from dsh_web.core.pages import Request, page_or_part
from dsh_web.core.storage import disk_is_full
from dsh_web.harness import health
from dsh_web.harness.adopting.run import is_worth_offering
from dsh_web.harness.connectors.registry import CONNECTORS
from dsh_web.harness.example import make_example, remove_example
from dsh_web.harness.models import Contact
from lives.models import Life
from senses import why
from senses.catalogue import Sense
from senses.sentences import SENTENCES
from senses.sight import look
from senses.workspaces import Directory, unwatched_folders
from voice.diary import find_entries
from voice.models import Entry


@login_not_required
@never_cache
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        failing = health.late_ticks() + (["disk"] if disk_is_full() else [])
    except DatabaseError:
        failing = ["database"]
    return JsonResponse({"ok": not failing, "failing": failing}, status=503 if failing else 200)


@require_safe
def home(request: Request) -> HttpResponse:
    directory = Directory()
    sight = look(directory.default, disabled=directory.config.disabled)
    done = {
        "workspace": not directory.default.fallback,
        "harness": Contact.objects.exists() or any(each.is_connected() for each in CONNECTORS.values()),
        "model": any(map(target_or_none, Purpose.values)),
        "life": Life.objects.exists(),
    }
    context = {
        "sight": sight,
        "summary": why.summary(sight, why.reasons(sight, hours=6)["valence"]),
        "senses": [(sense, SENTENCES[sense](sight)) for sense in Sense if sense not in sight.disabled],
        "entries": find_entries().real().exclude(state=Entry.State.SILENT)[:5],
        "done": done,
        "setting_up": not all(done.values()),
        "adoptable": is_worth_offering(),
        "seen": unwatched_folders()[:3],
    }
    return page_or_part(request, "harness/home.html", "now", context)


@require_safe
def banners(request: Request) -> HttpResponse:
    return render(request, "harness/banners.html", {"warnings": health.warnings(Directory().default)})


@require_POST
def example(request: Request) -> HttpResponse:
    if "remove" in request.POST:
        remove_example()
        return redirect("home")
    return redirect(reverse("senses", args=[make_example().slug], query={"span": "week"}))
