from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dsh_web.core.models import Preferences, Singleton, system_language
from dsh_web.core.text import one_line
from senses.models import Mind

DEFAULT_LABELS = {"en": "inner voice", "zh-hans": "内心独白"}


class Source(models.TextChoices):
    DSH = "dsh", "DeepSeek Harness"
    CHAT = "chat", _("Chat")
    API = "api", "API"
    CLAUDE_CODE = "claude-code", "Claude Code"
    CODEX = "codex", "Codex"
    EXAMPLE = "example", _("example")


def default_sources() -> list[str]:
    """Users of the other two never chose to send their reasoning to another vendor."""
    return [Source.DSH.value, Source.CHAT.value, Source.API.value]


def default_label() -> str:
    language = Preferences.objects.values_list("language", flat=True).first() or system_language()
    return DEFAULT_LABELS[language]


def _between(lowest: int, highest: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(lowest), MaxValueValidator(highest)]


class VoiceSettings(Singleton):
    enabled = models.BooleanField(_("Keep a diary"), default=True)
    min_chars = models.PositiveIntegerField(
        _("shortest reasoning"), default=160, validators=_between(0, 100_000), help_text=_("In characters (minChars).")
    )
    max_chars = models.PositiveIntegerField(
        _("longest excerpt"), default=400, validators=_between(10, 8000), help_text=_("In characters (maxChars).")
    )
    label = models.CharField(
        _("label"), max_length=100, default="inner voice", help_text=_("Stands before each rewritten line.")
    )
    rewrite = models.BooleanField(
        _("Rewrite each entry as one line"),
        default=True,
        help_text=_("When this is off, the diary sends nothing to a model."),
    )
    sources = models.JSONField(default=default_sources, blank=True)
    line_chars = models.PositiveIntegerField(
        _("longest line"),
        default=20,
        validators=_between(4, 200),
        help_text=_("In characters. A line in Latin script may be three times as long."),
    )
    sent_chars = models.PositiveIntegerField(_("characters sent"), default=1200, validators=_between(20, 20_000))
    daily_cap = models.PositiveIntegerField(
        _("rewrites a day"), default=500, validators=_between(0, 10**6), help_text=_("0 means no cap.")
    )
    #: Empty for the built-in one, which follows the saved language.
    prompt = models.TextField(_("rewrite prompt"), max_length=10_000, blank=True)
    shown_in_harness = models.BooleanField(_("Show each turn's line in DeepSeek Harness"), default=True)
    keep_days = models.PositiveIntegerField(
        _("Forget entries older than"),
        null=True,
        blank=True,
        validators=_between(1, 36_500),
        help_text=_("In days. They go from the day files too, for good. Leave it empty to keep everything."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("inner voice settings")

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding and self.label == DEFAULT_LABELS["en"]:
            self.label = default_label()
        super().save(*args, **kwargs)

    def clean(self) -> None:
        self.label = one_line(self.label)

    @property
    def sources_rewritten(self) -> list[str]:
        return self.sources if self.enabled and self.rewrite else []


@receiver(pre_save, sender=Preferences)
def _label_follows_language(instance: Preferences, raw: bool, **_signal: object) -> None:
    """Unless the user has chosen their own."""
    if not raw:
        VoiceSettings.objects.filter(label=default_label()).update(label=DEFAULT_LABELS[instance.language])


class RewriteState(Singleton):
    """What stands in the way of rewriting. Workers take this row's lock to claim an entry."""

    day = models.DateField(_("day"), null=True)
    count = models.PositiveIntegerField(_("rewrites"), default=0)
    pause = models.TextField(_("paused because"), blank=True)
    #: A digest of the endpoint and key that were refused. Changing either ends the pause.
    paused_for = models.CharField(max_length=64, blank=True, editable=False)
    #: The dsh-inner-voice plugin still writes the day files and pays for its own rewrites.
    old_plugin_runs = models.BooleanField(_("the old plugin still runs"), default=False)

    class Meta:
        verbose_name = verbose_name_plural = _("state of rewriting")

    def is_capped(self, config: VoiceSettings) -> bool:
        return self.day == timezone.localdate() and 0 < config.daily_cap <= self.count


class EntryQuerySet(models.QuerySet["Entry"]):
    def real(self) -> "EntryQuerySet":
        return self.exclude(source=Source.EXAMPLE)


class Entry(models.Model):
    """Change these through `voice.diary`, which keeps the day files true."""

    class State(models.TextChoices):
        PENDING = "pending", _("being rewritten")
        REWRITTEN = "rewritten", _("rewritten")
        SILENT = "silent", _("silent")
        FAILED = "failed", _("failed")
        ARCHIVED = "archived", _("archived")

    event_id = models.CharField(_("event ID"), max_length=255, unique=True, editable=False)
    mind = models.ForeignKey(Mind, models.SET_NULL, null=True, editable=False, db_index=False, verbose_name=_("mind"))
    source = models.CharField(_("source"), max_length=20, choices=Source, default=Source.API, editable=False)
    session = models.CharField(_("session"), max_length=255, blank=True, editable=False)
    at = models.DateTimeField(_("time"), editable=False)
    day = models.DateField(_("day"), editable=False)
    raw = models.TextField(_("excerpt"))
    line = models.TextField(_("line"), blank=True)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.ARCHIVED, editable=False)
    #: What the model will be sent: redacted, and kept only while the rewrite is pending or failed.
    reasoning = models.TextField(blank=True, editable=False)
    error = models.TextField(_("error"), blank=True, editable=False)
    attempts = models.PositiveSmallIntegerField(default=0, editable=False)
    due_at = models.DateTimeField(null=True, editable=False)
    claimed_at = models.DateTimeField(null=True, editable=False)
    #: Whether we write it to its day file. An adopted entry is already there, and `block` is its fingerprint.
    mirrored = models.BooleanField(default=True, editable=False)
    block = models.TextField(blank=True, editable=False)

    objects = EntryQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["at", "id"], name="entry_by_time"),
            models.Index(fields=["day", "at"], name="entry_by_day"),
            models.Index(fields=["mind", "at"], name="entry_by_mind"),
            models.Index(fields=["state", "at"], name="entry_by_state"),
        ]
        ordering = ["-at", "-pk"]
        verbose_name = _("diary entry")
        verbose_name_plural = _("diary entries")

    def __str__(self) -> str:
        return self.line or self.raw

    @property
    def clock(self) -> str:
        return f"{timezone.localtime(self.at):%H:%M}"

    @property
    def can_be_rewritten(self) -> bool:
        return not self.block and self.state in (self.State.FAILED, self.State.ARCHIVED)


class DeletedEntry(models.Model):
    """Keeps an entry out when its log is read again."""

    event_id = models.CharField(_("event ID"), max_length=255, primary_key=True)

    class Meta:
        verbose_name = _("deleted entry")
        verbose_name_plural = _("deleted entries")

    def __str__(self) -> str:
        return self.event_id


class DayFile(models.Model):
    """Which text in a day's file is ours. The plugin's layout has no room for a mark."""

    day = models.DateField(_("day"), primary_key=True)
    #: Set afresh by each change, and emptied once the file has caught up with it.
    stale = models.CharField(max_length=32, blank=True, db_index=True, editable=False)
    #: Where only entries from this time on have changed, the file's start need not be looked at.
    stale_from = models.DateTimeField(null=True, editable=False)
    #: Pairs of an entry's id and its text's fingerprint. Around a write it holds both the old and the new.
    blocks = models.JSONField(default=list, editable=False)
    digests = models.JSONField(default=list, editable=False)
    problem = models.TextField(_("write problem"), blank=True)

    class Meta:
        verbose_name = _("day file")
        verbose_name_plural = _("day files")

    def __str__(self) -> str:
        return f"{self.day}.md"
