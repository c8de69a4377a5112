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
from dsh_web.harness.adopting.run import is_worth_offering
from dsh_web.harness.connectors.registry import CONNECTORS
from dsh_web.harness.models import Contact
from dsh_web.site import health
from dsh_web.site.example import make_example, remove_example
from lives.models import Life
from senses.basics.catalogue import Sense
from senses.history.snapshot import look
from senses.wording import causes
from senses.wording.sentences import SENTENCES
from senses.workspace.watching import Directory, unwatched_folders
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
        "summary": causes.summary(sight, causes.reasons(sight, hours=6)["valence"]),
        "senses": [(sense, SENTENCES[sense](sight)) for sense in Sense if sense not in sight.disabled],
        "entries": find_entries().real().exclude(state=Entry.State.SILENT)[:5],
        "done": done,
        "setting_up": not all(done.values()),
        "adoptable": is_worth_offering(),
        "seen": unwatched_folders()[:3],
    }
    return page_or_part(request, "site/home.html", "now", context)


@require_safe
def banners(request: Request) -> HttpResponse:
    return render(request, "site/banners.html", {"warnings": health.warnings(Directory().default)})


@require_POST
def example(request: Request) -> HttpResponse:
    if "remove" in request.POST:
        remove_example()
        return redirect("home")
    return redirect(reverse("senses", args=[make_example().slug], query={"span": "week"}))
