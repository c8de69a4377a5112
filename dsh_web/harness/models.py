from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dsh_web.core.models import Singleton


class Contact(models.Model):
    """When a harness was last heard from."""

    harness = models.CharField(_("harness"), max_length=20, primary_key=True)
    at = models.DateTimeField(_("time"))
    #: Where it last worked.
    cwd = models.TextField(_("folder"), blank=True)
    #: Its events that the reader could not make out, since it was last connected.
    unreadable = models.PositiveIntegerField(_("unreadable events"), default=0)
    unreadable_at = models.DateTimeField(null=True)
    last_unreadable = models.CharField(max_length=200, blank=True)

    class Meta:
        verbose_name = _("contact")
        verbose_name_plural = _("contacts")

    def __str__(self) -> str:
        return self.harness


class OwnCall(models.Model):
    """A call of one of our own tools. Its result may come in a later batch, with no tool name, and is no stimulus."""

    key = models.CharField("ID", max_length=255, primary_key=True)
    at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)

    class Meta:
        verbose_name = _("call of our tools")
        verbose_name_plural = _("calls of our tools")

    def __str__(self) -> str:
        return self.key


class PendingCall(models.Model):
    """A tool call whose result comes in a later batch."""

    key = models.CharField("ID", max_length=255, primary_key=True)
    at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)
    #: A `senses.perception.calls.Intent`: labels and digests, never the arguments.
    intent = models.JSONField()

    class Meta:
        verbose_name = _("pending tool call")
        verbose_name_plural = _("pending tool calls")

    def __str__(self) -> str:
        return self.key


class Whereabouts(models.Model):
    """The folder of a session, or of one call of our tools. An MCP request names those, but not their folder."""

    key = models.CharField("ID", max_length=255, primary_key=True)
    harness = models.CharField(_("harness"), max_length=20)
    cwd = models.TextField(_("folder"))
    at = models.DateTimeField(_("time"), db_index=True)

    class Meta:
        verbose_name = verbose_name_plural = _("whereabouts")

    def __str__(self) -> str:
        return self.key


class FollowedLog(models.Model):
    """How far a harness's own log has been read."""

    path = models.CharField(_("file"), max_length=800, unique=True)
    harness = models.CharField(_("harness"), max_length=20)
    offset = models.BigIntegerField(_("bytes read"), default=0)
    header = models.JSONField(default=dict)
    until = models.DateTimeField(_("followed until"), null=True, db_index=True)

    class Meta:
        verbose_name = _("followed log")
        verbose_name_plural = _("followed logs")

    def __str__(self) -> str:
        return self.path


class Adoption(Singleton):
    """Moving in from the plugins: the last run, and what must be remembered between runs."""

    requested = models.BooleanField(default=False)
    #: The harness whose past sessions are asked for. Empty for the plugins' data and DeepSeek Harness's sessions.
    source = models.CharField(max_length=20, blank=True)
    claimed_at = models.DateTimeField(null=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    finished_at = models.DateTimeField(_("time"), null=True)
    report = models.JSONField(default=dict)
    #: The last report of each other harness, with its time as `at`.
    session_reports = models.JSONField(default=dict)
    #: Digests of the settings that were taken. A second run does not undo what the user has changed since.
    settings_taken = models.JSONField(default=list)

    class Meta:
        verbose_name = verbose_name_plural = _("move from the plugins")
