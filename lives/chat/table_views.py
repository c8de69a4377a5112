"""Starting a round table, and the buttons that move it on. Its page is that of any conversation."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from dsh_web.core.errors import Problem
from dsh_web.core.forms import cleaned
from dsh_web.core.pages import Request, page_or_part
from dsh_web.core.text import storable
from lives.chat import conversations, tables
from lives.chat.models import Conversation, Message
from lives.forms import TypedField
from lives.models import Life
from lives.search import containing, suggestions


class SeatingForm(forms.Form):
    q = TypedField()
    lives = forms.Field(required=False, widget=forms.CheckboxSelectMultiple)

    def clean_lives(self) -> list[str]:
        return [storable(each) for each in self.cleaned_data["lives"] or []]


class CarryOnForm(forms.Form):
    batch = forms.UUIDField()


@require_http_methods(["GET", "POST"])
def new(request: Request) -> HttpResponse:
    """The lives that are ticked stay in the list, through a search or a refusal."""
    typed = cleaned(SeatingForm(request.POST or request.GET))
    problem = None
    if request.method == "POST":
        try:
            return redirect("chat", tables.start(request.user, typed["lives"]).pk)
        except Problem as refusal:
            problem = refusal
    enabled = Life.objects.filter(enabled=True)
    chosen = list(enabled.filter(pk__in=typed["lives"]))
    found = list(suggestions(typed["q"]))
    context = {
        "chosen": chosen,
        "offered": [*chosen, *(life for life in found if life not in chosen)],
        "has_more": containing(enabled, typed["q"]).count() > len(found),
        "problem": problem,
    }
    return page_or_part(request, "chat/table_new.html", "choices", context)


@require_POST
def carry_on(request: Request) -> HttpResponse:
    batch = cleaned(CarryOnForm(request.POST))["batch"]
    return redirect("chat", tables.carry_on(request.user, batch).pk)


@require_POST
def another_round(request: Request, pk: int) -> HttpResponse:
    conversations.go_on(_own(request, pk), Message.Move.ROUND)
    return redirect("chat", pk)


@require_POST
def sum_up(request: Request, pk: int) -> HttpResponse:
    conversations.go_on(_own(request, pk), Message.Move.SUMMARY)
    return redirect("chat", pk)


@require_safe
def pick(request: Request, pk: int) -> HttpResponse:
    """The composer's picker offers only the lives at this table."""
    seated = Life.objects.filter(seat__in=_own(request, pk).open_seats)
    return render(request, "chat/pick.html#options", {"lives": containing(seated, request.GET.get("q", ""))})


def _own(request: Request, pk: int) -> Conversation:
    return get_object_or_404(Conversation, pk=pk, user=request.user)
