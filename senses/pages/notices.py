"""The inbox, and Settings → Notices."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from dsh_web.core.errors import NotFound
from dsh_web.core.forms import cleaned
from dsh_web.core.pages import Request, pager, posted, saved
from senses.models import Mind
from senses.notices.channels import NotDelivered, add_channel, channels, remove_channel, send
from senses.notices.forms import ChannelForm, NoticeSettingsForm, PreviewForm
from senses.notices.models import Delivery, Notice, NoticeSettings
from senses.notices.speaking import fresh_notices, would_have_said
from senses.workspace.watching import Directory

EXAMPLES = [
    (gettext_lazy("Feishu"), "feishu://TOKEN"),
    (gettext_lazy("DingTalk"), "dingtalk://SECRET@TOKEN"),
    (gettext_lazy("WeCom"), "wecombot://KEY"),
    ("Bark", "barks://HOST/DEVICE_KEY"),
    ("ntfy", "ntfys://HOST/TOPIC"),
    ("Telegram", "tgram://BOT_TOKEN/CHAT_ID"),
    (gettext_lazy("E-mail"), "mailtos://USER:PASSWORD@example.com"),
    (gettext_lazy("A webhook"), "jsons://HOST/PATH"),
]


@require_safe
def inbox(request: Request) -> HttpResponse:
    """Showing them is what marks them as read."""
    page = Paginator(Notice.objects.select_related("mind"), 50).get_page(request.GET.get("page"))
    notices = list(page)
    if unread := [notice.pk for notice in notices if not notice.read]:
        Notice.objects.filter(pk__in=unread).update(read=True)
    return render(request, "notices/inbox.html", {"notices": notices, **pager(page)})


@require_safe
def badge(request: Request) -> HttpResponse:
    context = {"unread": Notice.objects.filter(read=False).count(), "fresh": fresh_notices().first()}
    return render(request, "notices/badge.html", context)


@require_http_methods(["GET", "POST"])
def configure(request: Request) -> HttpResponse:
    form = NoticeSettingsForm(posted(request), instance=NoticeSettings.load())
    if form.is_valid():
        form.save()
        return saved(request, "notices-settings")
    return _settings_page(request, form, ChannelForm())


@require_POST
def preview(request: Request) -> HttpResponse:
    """With the choices as they stand in the form. Nothing is saved."""
    form = NoticeSettingsForm(request.POST, instance=NoticeSettings.load())
    mind = Directory().named(cleaned(PreviewForm(request.POST))["mind"] or "default")
    speaks = form.is_valid() and mind not in form.cleaned_data["muted_minds"]
    context = {"notices": would_have_said(mind, form.instance) if speaks else [], "errors": form.errors}
    with timezone.override(mind.zone):
        return render(request, "notices/preview.html", context)


@require_POST
def add(request: Request) -> HttpResponse:
    form = ChannelForm(request.POST)
    if form.is_valid():
        try:
            add_channel(form.cleaned_data["url"])
            return saved(request, "notices-settings")
        except NotDelivered as problem:
            form.add_error("url", str(problem))
    return _settings_page(request, NoticeSettingsForm(instance=NoticeSettings.load()), form)


@require_POST
def remove(request: Request, key: str) -> HttpResponse:
    remove_channel(key)
    return redirect("notices-settings")


@require_POST
def send_test(request: Request, key: str) -> HttpResponse:
    channel = next((each for each in channels() if each.key == key), None)
    if channel is None:
        raise NotFound(_("That channel has been removed."))
    try:
        send(channel, _("This is a test. Notices will arrive here."))
    except NotDelivered as problem:
        messages.error(request, f"{channel.label}: {problem}")
    else:
        messages.success(request, _("The service took the test. Check that it has arrived."))
    return redirect("notices-settings")


def _settings_page(request: Request, form: NoticeSettingsForm, adding: ChannelForm) -> HttpResponse:
    latest = Delivery.objects.order_by("-pk")
    context = {
        "form": form,
        "adding": adding,
        "channels": [(channel, latest.filter(channel=channel.key).first()) for channel in channels()],
        "examples": EXAMPLES,
        "minds": Mind.objects.listed().exclude(role=Mind.Role.LIFE).order_by("pk"),
    }
    return render(request, "notices/settings.html", context)
