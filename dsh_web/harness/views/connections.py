"""Settings → Connections."""

import json
from collections.abc import Iterable

from django import forms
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
from dsh_web.core.forms import RevokeForm, TokenForm
from dsh_web.core.models import Token
from dsh_web.core.pages import Request, page_or_part, posted
from dsh_web.core.tokens import create_token
from dsh_web.harness.adopting import old_plugins
from dsh_web.harness.adopting.run import has_something_to_adopt, request_adoption
from dsh_web.harness.adopting.sessions import HOMES, has_past_logs
from dsh_web.harness.connectors.dsh import switched_off
from dsh_web.harness.connectors.registry import CONNECTORS
from dsh_web.harness.models import Adoption, Contact


class ConnectForm(forms.Form):
    connect = forms.ChoiceField(choices=[(name, name) for name in CONNECTORS])


class DisconnectForm(forms.Form):
    disconnect = forms.ChoiceField(choices=[(name, name) for name in CONNECTORS])


@require_http_methods(["GET", "POST"])
def harnesses(request: Request) -> HttpResponse:
    # Older pages post their actions to this address.
    if ConnectForm(posted(request)).is_valid():
        return connect(request)
    if DisconnectForm(posted(request)).is_valid():
        return disconnect(request)
    contacts = Contact.objects.in_bulk()
    cards = [(connector, contacts.get(name)) for name, connector in CONNECTORS.items()]
    return render(request, "harness/connections.html", {"harnesses": cards})


@require_POST
def connect(request: Request) -> HttpResponse:
    form = ConnectForm(request.POST)
    if not form.is_valid():
        raise _no_such_harness(CONNECTORS)
    connector = CONNECTORS[form.cleaned_data["connect"]]
    if connector.is_outdated():
        messages.success(request, _("What an older release had installed is now up to date."))
    connector.connect()
    return redirect("connections")


@require_POST
def disconnect(request: Request) -> HttpResponse:
    form = DisconnectForm(request.POST)
    if not form.is_valid():
        raise _no_such_harness(CONNECTORS)
    connector = CONNECTORS[form.cleaned_data["disconnect"]]
    farewell = connector.farewell()
    connector.disconnect()
    for line in farewell:
        messages.warning(request, line)
    return redirect("connections")


@never_cache
@require_http_methods(["GET", "POST"])
def tokens(request: Request) -> HttpResponse:
    """Lists the tokens and creates one. A new secret is shown once, so there is no redirect."""
    if request.POST.get("revoke"):  # older pages post it to this address
        return revoke(request)
    form = TokenForm(posted(request))
    secret = ""
    if form.is_valid():
        secret = create_token(form.cleaned_data["name"], form.cleaned_data["scope"])
        form = TokenForm()
    url = request.build_absolute_uri("/")
    header = f"Bearer {secret or 'TOKEN'}"
    server = {"type": "http", "url": f"{url}mcp?mind=default", "headers": {"Authorization": header}}
    context = {
        "form": form,
        "secret": secret,
        "tokens": Token.objects.all(),
        "curl": f"curl {url}api/v1/tools/sense_all \\\n  -H 'Authorization: {header}' \\\n  -d '{{}}'",
        "mcp": json.dumps({"mcpServers": {"dsh-web": server}}, indent=2),
    }
    return render(request, "harness/tokens.html", context)


@require_POST
def revoke(request: Request) -> HttpResponse:
    form = RevokeForm(request.POST)
    if form.is_valid():
        messages.info(request, connection.revoke(form.cleaned_data["revoke"]))
    return redirect("tokens")


@require_http_methods(["GET", "POST"])
def adoption(request: Request) -> HttpResponse:
    state = Adoption.load()
    if request.method == "POST":  # older pages post their actions to this address
        view = switch if "switch" in request.POST else adopt_plugins
        return view(request)
    context = {
        "adoption": state,
        "sources": [_source(name, state) for name in HOMES],
        "found": has_something_to_adopt(),
        "running": old_plugins.find_plugins().running,
        "way_back": switched_off() and command_line("adopt", "--switch-back"),
    }
    return page_or_part(request, "harness/adoption.html", "adoption", context)


@require_POST
def adopt_plugins(request: Request) -> HttpResponse:
    request_adoption()
    return redirect("adoption")


@require_POST
def switch(request: Request) -> HttpResponse:
    old_plugins.switch()
    next_step = _("Restart DeepSeek Harness. The settings pages and the @ picker now live at %(url)s.")
    messages.success(request, next_step % {"url": connection.browser_url()})
    return redirect("adoption")


@require_POST
def adopt_sessions(request: Request, harness: str) -> HttpResponse:
    if harness not in HOMES:
        raise _no_such_harness(HOMES)
    request_adoption(harness)
    return redirect("adoption")


def _no_such_harness(names: Iterable[str]) -> NotFound:
    return NotFound(_("There is no such harness. Choose from: %(names)s.") % {"names": ", ".join(names)})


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
