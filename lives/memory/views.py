"""A life's memory page, and taking a conversation off the record."""

from django import forms
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from dsh_web.core.errors import Problem
from dsh_web.core.pages import Request, back, page_or_part, pager, posted, saved
from lives.chat.models import Conversation
from lives.memory import audiences, keeping
from lives.memory.models import Memory
from lives.memory.search import MOST_RESULTS, listing
from lives.models import Life
from lives.records import save_life

PAGE = 30


class MemoryForm(forms.Form):
    text = forms.CharField(label=_("What to remember"), widget=forms.Textarea(attrs={"rows": 3}))
    pinned = forms.BooleanField(label=_("Pin it, so that it goes with every message"), required=False)


def _memory(request: Request, id: str, pk: int) -> Memory:
    return get_object_or_404(audiences.for_account(get_object_or_404(Life, pk=id), request.user.pk), pk=pk)


@require_safe
def index(request: Request, id: str) -> HttpResponse:
    return _page(request, get_object_or_404(Life, pk=id), MemoryForm())


def _page(request: Request, life: Life, form: MemoryForm) -> HttpResponse:
    query = request.GET.get("q", "")
    found = listing(life, audiences.for_account(life, request.user.pk), query)
    page = Paginator(found, PAGE).get_page(request.GET.get("page"))
    is_cut = bool(query.strip()) and page.paginator.count == MOST_RESULTS
    context = {"life": life, "form": form, "query": query, "page": page, "is_cut": is_cut, **pager(page)}
    return page_or_part(request, "memory/index.html", "found", context)


@require_POST
def add(request: Request, id: str) -> HttpResponse:
    life = get_object_or_404(Life, pk=id)
    form = MemoryForm(request.POST)
    try:
        if form.is_valid():
            keeping.add_note(life, form.cleaned_data["text"], pinned=form.cleaned_data["pinned"])
            return saved(request, "memories", id)
    except Problem as problem:
        form.add_error("text", str(problem))
    return _page(request, life, form)


@require_http_methods(["GET", "POST"])
def edit(request: Request, id: str, pk: int) -> HttpResponse:
    memory = _memory(request, id, pk)
    form = MemoryForm(posted(request), initial={"text": memory.text, "pinned": memory.pinned})
    try:
        if form.is_valid():
            keeping.change(memory, **form.cleaned_data)
            return saved(request, "memories", id)
    except Problem as problem:
        form.add_error("text", str(problem))
    return render(request, "memory/edit.html", {"life": memory.life, "form": form})


@require_POST
def pin(request: Request, id: str, pk: int) -> HttpResponse:
    keeping.change(_memory(request, id, pk), pinned=True)
    return back(request)


@require_POST
def unpin(request: Request, id: str, pk: int) -> HttpResponse:
    keeping.change(_memory(request, id, pk), pinned=False)
    return back(request)


@require_POST
def delete(request: Request, id: str, pk: int) -> HttpResponse:
    _memory(request, id, pk).delete()
    return back(request)


@require_POST
def turn_on(request: Request, id: str) -> HttpResponse:
    return _switch(request, id, memory=True)


@require_POST
def turn_off(request: Request, id: str) -> HttpResponse:
    return _switch(request, id, memory=False)


def _switch(request: Request, id: str, *, memory: bool) -> HttpResponse:
    life = get_object_or_404(Life, pk=id)
    life.memory = memory
    save_life(life)
    return saved(request, "memories", id)


@require_POST
def off_the_record(request: Request, pk: int) -> HttpResponse:
    keeping.take_off_the_record(get_object_or_404(Conversation, pk=pk, user=request.user))
    return redirect("chat", pk)


@require_POST
def on_the_record(request: Request, pk: int) -> HttpResponse:
    keeping.put_on_the_record(get_object_or_404(Conversation, pk=pk, user=request.user))
    return redirect("chat", pk)
