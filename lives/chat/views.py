"""The chat's pages."""

from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from dsh_web.core.forms import cleaned
from dsh_web.core.pages import Request, download, page_or_part, pager
from dsh_web.core.text import clip, one_line, storable
from lives.chat import conversations, polling, transcripts
from lives.chat.attachments import free_name
from lives.chat.files import LARGEST_FILE, as_text
from lives.chat.forms import MessageForm, StandaloneForm, TitleForm
from lives.chat.models import Attachment, Conversation, Message
from lives.chat.templatetags.chat import chat_panel
from lives.records import moment_of
from lives.search import get_enabled_life, suggestions
from senses.engine.moment import Moment
from senses.history.snapshot import look
from senses.workspace.watching import Directory

PAGE = 20


def _own(request: Request, pk: int) -> Conversation:
    return get_object_or_404(Conversation.objects.select_related("life__mind", "mind"), pk=pk, user=request.user)


@require_safe
def index(request: Request) -> HttpResponse:
    query = request.GET.get("q", "")
    found = transcripts.containing(Conversation.objects.filter(user=request.user).select_related("life"), query)
    page = Paginator(found, 50).get_page(request.GET.get("page"))
    context = {"query": query, "page": page, **pager(page)}
    return page_or_part(request, "chat/index.html", "found", context)


@require_http_methods(["GET", "POST"])
def new(request: Request) -> HttpResponse:
    """A main conversation begins with its first message."""
    if request.method == "GET":
        return render(request, "chat/new.html", {"moment": look(Directory().default).moment})
    text, key = _typed(request)
    with transaction.atomic():
        first = Message.objects.filter(key=key, text=text, conversation__user=request.user).first() if key else None
        conversation = first.conversation if first else conversations.start(request.user)
        conversations.send(conversation, text, key)
    return JsonResponse({"url": reverse("chat", args=[conversation.pk])})


@require_POST
def start_standalone(request: Request) -> HttpResponse:
    life = get_enabled_life(cleaned(StandaloneForm(request.POST))["life"])
    unused = Conversation.objects.filter(user=request.user, life=life, title="").exclude(messages__role="user").first()
    if unused:
        conversations.refresh_greeting(unused)
    return redirect("chat", (unused or conversations.start(request.user, life)).pk)


@require_safe
def conversation(request: Request, pk: int, before: int | None = None) -> HttpResponse:
    found = _own(request, pk)
    conversations.refresh_greeting(found)
    messages = found.messages.prefetch_related("attachments", "seat__life")
    if before:
        messages = messages.filter(pk__lt=before)
    latest = list(messages.reverse()[: PAGE + 1])
    context = {"conversation": found, "shown": latest[:PAGE][::-1], "has_earlier": len(latest) > PAGE}
    if before:
        return render(request, "chat/conversation.html#messages", context)
    return page_or_part(request, "chat/conversation.html", "who", context | {"moment": _speakers_moment(found)})


def _speakers_moment(conversation: Conversation) -> Moment | None:
    if conversation.life:
        return moment_of(conversation.life)
    if conversation.mind:
        return look(conversation.mind).moment
    return None


@require_POST
def send(request: Request, pk: int) -> HttpResponse:
    found = _own(request, pk)
    text, key = _typed(request)
    uploads = request.FILES.getlist("files") if found.standalone else []
    files: dict[str, str] = {}
    for upload in uploads:
        name = free_name(clip(one_line(storable(str(upload.name))), 255), files)
        files[name] = as_text(name, upload.size or 0, upload.read(LARGEST_FILE))
    context = {"conversation": found, "shown": conversations.send(found, text, key, files)}
    return render(request, "chat/conversation.html#messages", context)


@require_safe
def news(request: Request, pk: int, last: int) -> HttpResponse:
    """That message as it now is, and any after it, for a tab that did not send them."""
    found = _own(request, pk)
    shown = found.messages.filter(pk__gte=last).prefetch_related("attachments")
    return render(request, "chat/conversation.html#messages", {"conversation": found, "shown": shown})


@require_safe
def panel(request: Request) -> HttpResponse:
    return render(request, "chat/panel.html", chat_panel(request, request.htmx.current_url_abs_path or ""))


@require_POST
def remove_attachment(request: Request, pk: int) -> HttpResponse:
    Attachment.objects.filter(pk=pk, conversation__user=request.user).delete()
    return HttpResponse()


def _typed(request: Request) -> tuple[str, str]:
    message = cleaned(MessageForm(request.POST))
    return message["text"], message["key"]


@require_POST
def rename(request: Request, pk: int) -> HttpResponse:
    found = _own(request, pk)
    found.title = cleaned(TitleForm(request.POST))["title"]
    found.save(update_fields=["title"])
    return redirect("chat", pk)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    _own(request, pk).delete()
    return redirect("chats")


@require_POST
def change(request: Request, pk: int) -> HttpResponse:
    """The older address of two actions, where the button's name says which is meant."""
    view = delete if "delete" in request.POST else rename
    return view(request, pk)


@require_safe
def export(request: Request, pk: int) -> HttpResponse:
    return download(f"conversation-{pk}.md", transcripts.as_markdown(_own(request, pk)))


@require_http_methods(["GET", "POST"])
def reply(request: Request, pk: int) -> HttpResponse:
    """The reply as it stands, or 204 if it is still at `revision`. `Poll-After-Ms` says when to ask again."""
    actions = {"stop": stop, "retry": retry, "praise": praise, "rebuke": rebuke}
    if view := actions.get(request.POST.get("action", "")):  # an older page posts them to this address
        return view(request, pk)
    message = _own_reply(request, pk)
    pause = polling.pause_seconds()
    if "wait" in request.GET and message.awaits_words:
        # The pause is spent here, where the first words can end it.
        polling.wait_for_words(message, pause)
        message = _own_reply(request, pk)
        if message.awaits_words:
            pause = 0
    if request.GET.get("revision") == str(message.revision):
        response = HttpResponse(status=204)
    else:
        response = _show_reply(request, message)
    response["Poll-After-Ms"] = round(pause * 1000)
    return response


@require_POST
def stop(request: Request, pk: int) -> HttpResponse:
    conversations.stop(_own_reply(request, pk))
    return _show_reply(request, _own_reply(request, pk))


@require_POST
def retry(request: Request, pk: int) -> HttpResponse:
    conversations.retry(_own_reply(request, pk))
    return _show_reply(request, _own_reply(request, pk))


@require_POST
def praise(request: Request, pk: int) -> HttpResponse:
    conversations.rate(_own_reply(request, pk), "praise")
    return _show_reply(request, _own_reply(request, pk))


@require_POST
def rebuke(request: Request, pk: int) -> HttpResponse:
    conversations.rate(_own_reply(request, pk), "rebuke")
    return _show_reply(request, _own_reply(request, pk))


def _own_reply(request: Request, pk: int) -> Message:
    mine = Message.objects.filter(pk=pk, role=Message.Role.ASSISTANT, conversation__user=request.user)
    return get_object_or_404(mine.select_related("conversation__life", "seat__life"))


def _show_reply(request: Request, message: Message) -> HttpResponse:
    return render(request, "chat/reply.html", {"message": message, "conversation": message.conversation})


@require_safe
def pick(request: Request) -> HttpResponse:
    """Enabled lives that fit what is typed: options for the composer's picker, or buttons for Home's preset."""
    template = "chat/pick.html#buttons" if "buttons" in request.GET else "chat/pick.html#options"
    return render(request, template, {"lives": suggestions(request.GET.get("q", ""))})
