"""Settings → Connections."""

import json

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.dateparse import parse_datetime
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from dsh_web.core import connection
from dsh_web.core.commands import command_line
from dsh_web.core.errors import NotFound
from dsh_web.core.forms import TokenForm
from dsh_web.core.models import Token
from dsh_web.core.pages import Request, page_or_part, posted
from dsh_web.core.text import storable
from dsh_web.core.tokens import create_token
from dsh_web.harness.adopting import old_plugins
from dsh_web.harness.adopting.run import has_something_to_adopt, request_adoption
from dsh_web.harness.adopting.sessions import HOMES, has_past_logs
from dsh_web.harness.connectors.dsh import switched_off
from dsh_web.harness.connectors.registry import CONNECTORS
from dsh_web.harness.models import Adoption, Contact


@require_http_methods(["GET", "POST"])
def harnesses(request: Request) -> HttpResponse:
    if connector := CONNECTORS.get(request.POST.get("connect", "")):
        if connector.is_outdated():
            messages.success(request, _("What an older release had installed is now up to date."))
        connector.connect()
        return redirect("connections")
    if connector := CONNECTORS.get(request.POST.get("disconnect", "")):
        farewell = connector.farewell()
        connector.disconnect()
        for line in farewell:
            messages.warning(request, line)
        return redirect("connections")
    heard = Contact.objects.in_bulk()
    return render(
        request,
        "harness/connections.html",
        {"harnesses": [(each, heard.get(name)) for name, each in CONNECTORS.items()]},
    )


@never_cache
@require_http_methods(["GET", "POST"])
def tokens(request: Request) -> HttpResponse:
    if name := storable(request.POST.get("revoke", "")):
        messages.info(request, connection.revoke(name))
        return redirect("tokens")
    form = TokenForm(posted(request))
    secret = create_token(form.cleaned_data["name"], form.cleaned_data["scope"]) if form.is_valid() else ""
    url, header = request.build_absolute_uri("/"), f"Bearer {secret or 'TOKEN'}"
    server = {"type": "http", "url": f"{url}mcp?mind=default", "headers": {"Authorization": header}}
    context = {
        "form": TokenForm() if secret else form,
        "secret": secret,
        "tokens": Token.objects.all(),
        "curl": f"curl {url}api/v1/tools/sense_all \\\n  -H 'Authorization: {header}' \\\n  -d '{{}}'",
        "mcp": json.dumps({"mcpServers": {"dsh-web": server}}, indent=2),
    }
    return render(request, "harness/tokens.html", context)


@require_http_methods(["GET", "POST"])
def adoption(request: Request) -> HttpResponse:
    state = Adoption.load()
    if "switch" in request.POST:
        old_plugins.switch()
        messages.success(
            request,
            _("Restart DeepSeek Harness. The settings pages and the @ picker now live at %(url)s.")
            % {"url": connection.browser_url()},
        )
    elif request.method == "POST":
        request_adoption()
    if request.method == "POST":
        return redirect("adoption")
    context = {
        "adoption": state,
        "sources": [_source(name, state) for name in HOMES],
        "found": has_something_to_adopt(),
        "running": old_plugins.find_plugins().running,
        "way_back": switched_off() and command_line("adopt", "--switch-back"),
    }
    return page_or_part(request, "harness/adoption.html", "adoption", context)


@require_POST
def adopt_sessions(request: Request, harness: str) -> HttpResponse:
    if harness not in HOMES:
        raise NotFound(_("There is no such harness. Choose from: %(names)s.") % {"names": ", ".join(HOMES)})
    request_adoption(harness)
    return redirect("adoption")


def _source(harness: str, state: Adoption) -> dict[str, object]:
    report = state.session_reports.get(harness)
    return {
        "name": harness,
        "title": CONNECTORS[harness].title,
        "home": HOMES[harness](),
        "found": has_past_logs(harness),
        "report": report,
        "finished_at": report and parse_datetime(report["at"]),
    }
