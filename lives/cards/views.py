"""A life's card: its avatar, lorebook, greetings and exports."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from dsh_web.core import limits
from dsh_web.core.pages import Request, download, pager, posted, saved
from lives.cards import decorators
from lives.cards.contents import too_many_entries
from lives.cards.exporting import FORMATS
from lives.cards.forms import AvatarForm, BookForm, EntryForm, GreetingForm
from lives.cards.greetings import swap_greeting
from lives.cards.lore import tokens_of
from lives.cards.models import Avatar, Card, LoreEntry
from lives.cards.pictures import avatar_of, set_avatar
from lives.models import Life

PAGE = 50


def _card_of(id: str) -> Card:
    """Unsaved, for a life that has none."""
    life = get_object_or_404(Life, pk=id)
    return Card.objects.filter(life=life).first() or Card(life=life)


def _page(request: Request, id: str, **refused_form: Any) -> HttpResponse:
    card = _card_of(id)
    page = Paginator(LoreEntry.objects.filter(card=card.pk), PAGE).get_page(request.GET.get("page"))
    context = {
        "life": card.life,
        "card": card,
        "has_avatar": Avatar.objects.filter(life=id).exists(),
        "entries": [(entry, tokens_of(decorators.split(entry.content)[1])) for entry in page],
        "total": page.paginator.count,
        "avatar_form": AvatarForm(),
        "book_form": BookForm(instance=card),
        "greeting_form": GreetingForm(),
        **pager(page),
        **refused_form,
    }
    return render(request, "cards/card.html", context)


@require_safe
def card(request: Request, id: str) -> HttpResponse:
    return _page(request, id)


@require_safe
def export(request: Request, id: str, ending: str) -> HttpResponse:
    write, kind = FORMATS[ending]
    return download(f"{id}.{ending}", write(get_object_or_404(Life, pk=id)), kind)


@require_safe
def avatar(request: Request, id: str) -> HttpResponse:
    picture = avatar_of(get_object_or_404(Life, pk=id))
    if not picture:
        raise Http404
    caching = "private, max-age=31536000" if "v" in request.GET else "private, no-cache"
    return HttpResponse(picture, "image/webp", headers={"Cache-Control": caching})


@require_POST
def upload_avatar(request: Request, id: str) -> HttpResponse:
    life = get_object_or_404(Life, pk=id)
    form = AvatarForm(request.POST, request.FILES)
    if not form.is_valid():
        return _page(request, id, avatar_form=form)
    set_avatar(life, form.cleaned_data["picture"])
    return saved(request, "card", id)


@require_POST
def remove_avatar(request: Request, id: str) -> HttpResponse:
    Avatar.objects.filter(life=get_object_or_404(Life, pk=id)).delete()
    return saved(request, "card", id)


@require_POST
def configure_book(request: Request, id: str) -> HttpResponse:
    form = BookForm(request.POST, instance=_card_of(id))
    if not form.is_valid():
        return _page(request, id, book_form=form)
    form.save()
    return saved(request, "card", id)


@require_http_methods(["GET", "POST"])
def edit_entry(request: Request, id: str, pk: int | None = None) -> HttpResponse:
    card = _card_of(id)
    entry = LoreEntry(card=card) if pk is None else get_object_or_404(LoreEntry, card=id, pk=pk)
    form = EntryForm(posted(request), instance=entry)
    if form.is_valid() and pk is None and LoreEntry.objects.filter(card=id).count() >= limits.LORE_ENTRIES:
        form.add_error(None, too_many_entries())
    if not form.is_valid():
        return render(request, "cards/entry.html", {"life": card.life, "form": form})
    Card.objects.get_or_create(life=card.life)
    form.save()
    return saved(request, "card", id)


@require_POST
def delete_entry(request: Request, id: str, pk: int) -> HttpResponse:
    entry = get_object_or_404(LoreEntry, card=id, pk=pk)
    messages.success(request, _("Deleted “%(name)s”.") % {"name": entry})
    entry.delete()
    return redirect("card", id)


@require_POST
def add_greeting(request: Request, id: str) -> HttpResponse:
    card = _card_of(id)
    form = GreetingForm(request.POST)
    if not form.is_valid():
        return _page(request, id, greeting_form=form)
    card.greetings.append(form.cleaned_data["text"])
    card.save()
    return saved(request, "card", id)


@require_POST
def use_greeting(request: Request, id: str, number: int) -> HttpResponse:
    """It changes places with the life's greeting, so neither is lost."""
    card = _card_of(id)
    if number >= len(card.greetings):
        raise Http404
    try:
        swap_greeting(card, number)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return redirect("card", id)
    return saved(request, "card", id)


@require_POST
def delete_greeting(request: Request, id: str, number: int) -> HttpResponse:
    card = _card_of(id)
    if number >= len(card.greetings):
        raise Http404
    del card.greetings[number]
    card.save(update_fields=["greetings"])
    return saved(request, "card", id)
