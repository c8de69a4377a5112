"""A life's card: its avatar, lorebook, greetings and exports."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from dsh_web.core import limits
from dsh_web.core.errors import Problem
from dsh_web.core.forms import cleaned
from dsh_web.core.pages import Request, download, page_or_part, pager, posted, saved
from lives.cards import decorators
from lives.cards.books import add_entries
from lives.cards.budget import never_sent, tokens_of
from lives.cards.contents import too_many_entries
from lives.cards.exporting import FORMATS, as_card
from lives.cards.forms import AvatarForm, BookFileForm, BookForm, EntryForm, ExportForm, GreetingForm
from lives.cards.greetings import remove_greeting, swap_greeting
from lives.cards.models import Avatar, Card, LoreEntry, Opening
from lives.cards.patterns import invalid_keys
from lives.cards.pictures import avatar_of, set_avatar
from lives.cards.turns import greetings_on_offer
from lives.cards.values import mapping, string
from lives.chat.conversations import refresh_greeting
from lives.chat.models import Conversation
from lives.models import Life

PAGE = 50


def _card_of(id: str) -> Card:
    """Unsaved, for a life that has none."""
    life = get_object_or_404(Life, pk=id)
    return Card.objects.filter(life=life).first() or Card(life=life)


def _page(request: Request, id: str, **refused_form: Any) -> HttpResponse:
    card = _card_of(id)
    query = request.GET.get("q", "")
    entries = list(LoreEntry.objects.filter(card=card.pk))
    page = Paginator([entry for entry in entries if _mentions(entry, query)], PAGE).get_page(request.GET.get("page"))
    too_long = {entry.pk for entry in never_sent(card, entries)}
    rows = [
        {
            "entry": entry,
            "tokens": tokens_of(decorators.split(entry.content)[1]),
            "is_too_long": entry.pk in too_long,
            "invalid_keys": ", ".join(invalid),
        }
        for entry, invalid in zip(page, invalid_keys(page), strict=True)
    ]
    context = {
        "life": card.life,
        "card": card,
        "creator_notes": _creator_notes(card),
        "has_avatar": Avatar.objects.filter(life=id).exists(),
        "rows": rows,
        "query": query,
        "total": len(entries),
        "avatar_form": AvatarForm(),
        "book_form": BookForm(instance=card),
        "book_file_form": BookFileForm(),
        "greeting_form": GreetingForm(),
        "export_form": ExportForm(),
        "is_refused": bool(refused_form),
        **pager(page),
        **refused_form,
    }
    return page_or_part(request, "cards/card.html", "entries", context)


def _mentions(entry: LoreEntry, query: str) -> bool:
    return query.strip().casefold() in f"{entry.name}\n{entry.keys}\n{entry.content}".casefold()


def _creator_notes(card: Card) -> str:
    """In the reader's language, if the card has them in it."""
    translations = mapping(card.original.get("creator_notes_multilingual"))
    language = str(get_language()).partition("-")[0]
    choices = [translations.get(language), translations.get("en"), card.original.get("creator_notes")]
    return next(filter(None, map(string, [*choices, *translations.values()])), "")


@require_safe
def card(request: Request, id: str) -> HttpResponse:
    return _page(request, id)


@require_safe
def export(request: Request, id: str, ending: str) -> HttpResponse:
    account = request.user if cleaned(ExportForm(request.GET))["memories"] else None
    try:
        file = as_card(get_object_or_404(Life, pk=id), ending, memories_for=account)
    except Problem as problem:
        messages.error(request, str(problem))
        return redirect("card", id)
    return download(f"{id}.{ending}", file, FORMATS[ending])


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


@require_POST
def upload_book(request: Request, id: str) -> HttpResponse:
    life = get_object_or_404(Life, pk=id)
    form = BookFileForm(request.POST, request.FILES)
    try:
        if form.is_valid():
            entries = form.cleaned_data["book"]
            added = add_entries(life, entries)
            message = _("Entries added: %(added)d. Here already: %(present)d.")
            messages.success(request, message % {"added": added, "present": len(entries) - added})
            return redirect("card", id)
    except Problem as problem:
        form.add_error("book", str(problem))
    return _page(request, id, book_file_form=form)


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
    remove_greeting(card, number)
    return saved(request, "card", id)


@require_POST
def open_with_greeting(request: Request, id: str, number: int, pk: int) -> HttpResponse:
    """For this conversation alone. Here 0 is the life's own greeting."""
    conversation = get_object_or_404(Conversation, pk=pk, life=id, user=request.user)
    if number < greetings_on_offer(conversation):
        Opening.objects.update_or_create(conversation=conversation, defaults={"number": number})
        refresh_greeting(conversation)
    else:
        messages.error(request, _("A greeting can be chosen only until you have answered it."))
    return redirect("chat", pk)
