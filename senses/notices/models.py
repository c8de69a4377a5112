from django.core.validators import MaxValueValidator
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from dsh_web.core.models import Singleton
from senses.models import Mind


class Notice(models.Model):
    class Kind(models.TextChoices):
        STUCK = "stuck", _("The agent is stuck")
        LEFT_RED = "left_red", _("A turn left a check red")
        LOOP = "loop", _("A loop has been open for days")
        CHECK_IN = "check_in", _("You have been away for a day")

    #: These are about work that is going wrong now. They have a budget of their own, and need no leave from the gate.
    URGENT = (Kind.STUCK, Kind.LEFT_RED)

    mind = models.ForeignKey(Mind, models.CASCADE, related_name="notices", verbose_name=_("mind"))
    kind = models.CharField(_("kind"), max_length=10, choices=Kind)
    #: What it is about: an episode, some red checks, a loop, or an absence.
    subject = models.CharField(max_length=255, editable=False)
    session = models.CharField(_("session"), max_length=255, blank=True)
    at = models.DateTimeField(_("time"), db_index=True)
    text = models.TextField(_("text"))
    why = models.TextField(_("why it was sent"))
    #: Where it leads, if not to its moment on the Senses page.
    page = models.CharField(max_length=255, blank=True, editable=False)
    read = models.BooleanField(_("read"), default=False)
    #: Its episode has ended, and its text says so.
    over = models.BooleanField(default=False, editable=False)
    #: A hook has shown it in Claude Code.
    told = models.BooleanField(default=False, editable=False)

    class Meta:
        ordering = ["-at", "-pk"]
        verbose_name = _("notice")
        verbose_name_plural = _("notices")

    def __str__(self) -> str:
        return self.text

    def get_absolute_url(self) -> str:
        return self.page or reverse("senses", args=[self.mind.slug], query={"at": self.at.isoformat()})


class Delivery(models.Model):
    """One notice on its way to one channel."""

    class State(models.TextChoices):
        PENDING = "pending", _("waiting")
        SENT = "sent", _("sent")
        FAILED = "failed", _("failed")

    notice = models.ForeignKey(Notice, models.CASCADE, related_name="deliveries", verbose_name=_("notice"))
    #: A keyed digest of its URL.
    channel = models.CharField(_("channel"), max_length=32)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.PENDING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(_("time"))
    error = models.TextField(_("error"), blank=True)

    class Meta:
        verbose_name = _("delivery")
        verbose_name_plural = _("deliveries")

    def __str__(self) -> str:
        return f"#{self.notice_id}"


class NoticeSettings(Singleton):
    """Whoever makes a notice holds this row's lock."""

    urgent_budget = models.PositiveSmallIntegerField(
        _("Notices a day about work that is going wrong"), default=6, validators=[MaxValueValidator(100)]
    )
    gentle_budget = models.PositiveSmallIntegerField(
        _("Other notices a day"), default=2, validators=[MaxValueValidator(12)]
    )
    gentle_hours = models.PositiveSmallIntegerField(
        _("Hours between those"), default=2, validators=[MaxValueValidator(168)]
    )
    muted_kinds = models.JSONField(default=list, blank=True)
    muted_minds = models.ManyToManyField(Mind, blank=True, related_name="+", verbose_name=_("Muted workspaces"))

    class Meta:
        verbose_name = verbose_name_plural = _("notice settings")
