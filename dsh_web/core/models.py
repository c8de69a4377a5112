import locale
import logging
import os
from typing import Any, Self

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import OperationalError, models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dsh_web.core.llm.profiles import profile_choices

logger = logging.getLogger(__name__)


class Singleton(models.Model):
    """An app's settings: one row, read at each use, so that a change takes effect at once."""

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self._meta.verbose_name)

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.pk = 1
        super().save(*args, **kwargs)

    @classmethod
    def load(cls) -> Self:
        for row in cls._default_manager.all():
            return row
        try:
            return cls._default_manager.get_or_create(pk=1)[0]
        except OperationalError as error:  # on a full disk, reading still works
            logger.warning("%s could not be stored, so its defaults are used: %s", cls.__name__, error)
            return cls(pk=1)

    @classmethod
    def locked(cls) -> Self:
        """For the rest of the transaction."""
        return cls._default_manager.select_for_update().get_or_create(pk=1)[0]


def system_language() -> str:
    names = (os.environ.get(variable) for variable in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.getlocale()[0] or ""
    return "zh-hans" if name.lower().startswith(("zh", "chinese")) else "en"


class Preferences(Singleton):
    language = models.CharField(
        _("language"),
        max_length=10,
        choices=settings.LANGUAGES,
        default=system_language,
        help_text=_("For text that has no browser: diary lines, readings, the note and the command line."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("preferences")


class Token(models.Model):
    class Scope(models.TextChoices):
        FULL = "full", _("full: the whole API")
        AGENT = "agent", _("agent: tools, events and the note")

    name = models.CharField(_("name"), max_length=100, unique=True)
    scope = models.CharField(_("scope"), max_length=10, choices=Scope, default=Scope.FULL)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)

    class Meta:
        ordering = ["name"]
        verbose_name = _("token")
        verbose_name_plural = _("tokens")

    def __str__(self) -> str:
        return self.name


class SignInLink(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, verbose_name=_("user"))
    digest = models.CharField(max_length=64, unique=True, editable=False)
    expires_at = models.DateTimeField(_("expires"))

    class Meta:
        verbose_name = _("sign-in link")
        verbose_name_plural = _("sign-in links")

    def __str__(self) -> str:
        return str(self.user)


class PasswordAttempt(models.Model):
    """Recent ones that did not succeed."""

    #: A digest, since people type their password in that field by mistake.
    account = models.CharField(max_length=64)
    address = models.CharField(_("address"), max_length=100)
    at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        verbose_name = _("failed sign-in")
        verbose_name_plural = _("failed sign-ins")

    def __str__(self) -> str:
        return self.address


class Heartbeat(models.Model):
    """When a periodic task last ran."""

    name = models.CharField(_("name"), max_length=100, primary_key=True)
    at = models.DateTimeField(_("time"))

    class Meta:
        verbose_name = _("heartbeat")
        verbose_name_plural = _("heartbeats")

    def __str__(self) -> str:
        return self.name


class Endpoint(models.Model):
    """An OpenAI-compatible API."""

    name = models.CharField(_("name"), max_length=100, unique=True)
    profile = models.CharField(_("kind"), max_length=20, choices=profile_choices, default="generic")
    url = models.CharField(_("base URL"), max_length=500)
    key = models.CharField(_("API key"), max_length=1000, blank=True)
    model = models.CharField(_("model"), max_length=200, blank=True)
    context_tokens = models.PositiveIntegerField(
        _("context size"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1000), MaxValueValidator(10**8)],
        help_text=_("In tokens. Long conversations are fitted to it. Leave it empty for a safe guess."),
    )

    class Meta:
        ordering = ["pk"]
        verbose_name = _("endpoint")
        verbose_name_plural = _("endpoints")

    def __str__(self) -> str:
        return self.name


class Purpose(models.TextChoices):
    VOICE = "voice", _("Inner voice")
    LIVES = "lives", _("Consultations")
    CHAT = "chat", _("Chat")
    EMBEDDING = "embedding", _("Memory search")


class ModelChoice(models.Model):
    """Which model serves a purpose. What is left empty follows the default."""

    purpose = models.CharField(_("purpose"), max_length=10, choices=Purpose, primary_key=True)
    endpoint = models.ForeignKey(Endpoint, models.CASCADE, null=True, blank=True, verbose_name=_("endpoint"))
    model = models.CharField(_("model"), max_length=200, blank=True)

    class Meta:
        verbose_name = _("model choice")
        verbose_name_plural = _("model choices")

    def __str__(self) -> str:
        return self.get_purpose_display()


class DailyUsage(models.Model):
    day = models.DateField(_("day"))
    purpose = models.CharField(_("purpose"), max_length=10, choices=Purpose)
    calls = models.PositiveIntegerField(_("calls"), default=0)
    input_tokens = models.PositiveBigIntegerField(_("input tokens"), default=0)
    output_tokens = models.PositiveBigIntegerField(_("output tokens"), default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "purpose"], name="one_usage_a_day")]
        ordering = ["-day", "purpose"]
        verbose_name = verbose_name_plural = _("token usage")

    def __str__(self) -> str:
        return f"{self.day} {self.purpose}"
