from django.db import models
from django.utils.translation import gettext_lazy as _

from senses.models import Mind


class Entry(models.Model):
    class State(models.TextChoices):
        PENDING = "pending", _("being rewritten")
        REWRITTEN = "rewritten", _("rewritten")
        SILENT = "silent", _("silent")
        FAILED = "failed", _("failed")
        ARCHIVED = "archived", _("archived")

    event_id = models.CharField(_("event ID"), max_length=255, unique=True, editable=False)
    mind = models.ForeignKey(Mind, models.SET_NULL, null=True, editable=False, verbose_name=_("mind"))
    at = models.DateTimeField(_("time"), editable=False, db_index=True)
    day = models.DateField(_("day"), editable=False)
    raw = models.TextField(_("excerpt"))
    line = models.TextField(_("line"), blank=True)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.ARCHIVED, editable=False)

    class Meta:
        verbose_name = _("diary entry")
        verbose_name_plural = _("diary entries")

    def __str__(self) -> str:
        return self.line or self.raw
