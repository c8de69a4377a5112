import os
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.timezone import now
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import TypeAdapter

from dsh_web.core.errors import explain
from dsh_web.core.models import Singleton
from dsh_web.core.text import storable
from senses.basics import paths
from senses.basics.validators import validate_senses, validate_time_zone
from senses.engine.state import CHECK_LOOP
from senses.engine.stimuli import Kind
from senses.engine.temperament import DEFAULT, PRESETS, Temperament
from senses.engine.work import Work

DEFAULT_SLUG = "default"
WORK = TypeAdapter(Work)


class CustomTemperament(models.Model):
    name = models.SlugField(_("name"), unique=True, allow_unicode=True)
    constants = models.JSONField(_("constants"), default=dict, blank=True)
    #: As the user wrote it, with their comments.
    source = models.TextField(blank=True, editable=False)

    class Meta:
        ordering = ["name"]
        verbose_name = _("temperament")
        verbose_name_plural = _("temperaments")

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.name in PRESETS:
            raise ValidationError({"name": _("That is the name of a preset. Choose another.")})
        try:
            self.constants = DEFAULT.changed(self.constants).model_dump(mode="json")
        except ValueError as error:
            raise ValidationError(explain(error.errors())) from None  # type: ignore[attr-defined]


def temperament_names() -> list[str]:
    return [*PRESETS, *CustomTemperament.objects.values_list("name", flat=True)]


def temperament_named(name: str) -> Temperament:
    if name in PRESETS:
        return PRESETS[name]
    if custom := CustomTemperament.objects.filter(name=name).first():
        return DEFAULT.changed(custom.constants)
    message = gettext("There is no such temperament. Choose from: %(names)s.")
    raise ValidationError({"temperament": message % {"names": ", ".join(temperament_names())}})


class MindQuerySet(models.QuerySet["Mind"]):
    def listed(self) -> "MindQuerySet":
        """A fallback workspace counts only for as long as it is the default."""
        return self.filter(models.Q(fallback=False) | models.Q(default_in__isnull=False))

    def watched(self) -> "MindQuerySet":
        return self.listed().filter(paused=False, workspace__isnull=False)

    def rooms(self) -> list["Mind"]:
        return [mind for mind in self.watched() if mind.has_local_room]


class Mind(models.Model):
    """One inner life. Save it with `senses.history.minds.save_mind`, which logs its temperament."""

    class Role(models.TextChoices):
        AGENT = "agent", _("agent")
        LIFE = "life", _("digital life")
        EXAMPLE = "example", _("example")

    slug = models.SlugField(_("name"), max_length=80, unique=True)
    title = models.CharField(_("title"), max_length=100, blank=True, help_text=_("What the pages call it."))
    role = models.CharField(_("role"), max_length=10, choices=Role, default=Role.AGENT, editable=False)
    workspace = models.CharField(_("workspace"), max_length=800, unique=True, null=True, blank=True)
    remote = models.BooleanField(
        _("remote"), default=False, help_text=_("On another machine: never scanned or written to.")
    )
    paused = models.BooleanField(_("paused"), default=False, help_text=_("No scans, files or events."))
    fallback = models.BooleanField(default=False, editable=False)
    temperament = models.CharField(_("temperament"), max_length=50, default="default")
    timezone = models.CharField(
        _("time zone"),
        max_length=64,
        blank=True,
        validators=[validate_time_zone],
        help_text=_("Leave it empty for this machine's zone."),
    )
    created_at = models.DateTimeField(_("created"), default=now, editable=False)
    #: The last reset, or the end of the last pause. Catching up from a harness's log goes no further back.
    resumed_at = models.DateTimeField(null=True, editable=False)
    #: Numbers the stimuli that are stamped on arrival, so that those of one instant keep their order.
    arrivals = models.BigIntegerField(default=0, editable=False)
    #: The log has stimuli that no checkpoint covers.
    unsettled = models.BooleanField(default=True, editable=False)
    shown_body = models.CharField(max_length=100, blank=True, editable=False)
    shown_face = models.CharField(max_length=100, blank=True, editable=False)

    objects = MindQuerySet.as_manager()

    class Meta:
        verbose_name = _("mind")
        verbose_name_plural = _("minds")

    def __str__(self) -> str:
        return self.title or self.slug

    def listed_sessions(self) -> "models.QuerySet[Session]":
        """Newest first."""
        return self.sessions.filter(is_empty=False).order_by("-last_at", "-pk")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone or settings.TIME_ZONE)

    @property
    def has_local_room(self) -> bool:
        """Whether its workspace is ours to scan and write into."""
        return bool(self.workspace and not self.remote and not (self.fallback and paths.is_off_limits(self.workspace)))

    def clean(self) -> None:
        if self.slug == DEFAULT_SLUG:
            taken = ValidationError(_("“default” always names the default workspace's mind."), "unique")
            raise ValidationError({"slug": taken})
        temperament_named(self.temperament)
        self.workspace = self._clean_workspace(self.workspace) if self.workspace else None

    def _clean_workspace(self, path: str) -> str:
        if storable(path) != path:
            problem = gettext("The folder's name is not valid UTF-8.")
        elif self.remote and paths.pure(path).is_absolute():
            return str(paths.pure(path))
        elif self.remote or not os.path.isabs(os.path.expanduser(path)):
            problem = gettext("Give the folder's full path.")
        elif os.path.isdir(paths.real(path)) or Mind.objects.filter(pk=self.pk, workspace=path, remote=False).exists():
            return paths.real(path)
        else:
            problem = gettext("There is no folder at %(path)s.") % {"path": path}
        raise ValidationError({"workspace": problem})


class Room(models.Model):
    """What the last scan of a mind's workspace saw, and what stands in the way there."""

    mind = models.OneToOneField(Mind, models.CASCADE, primary_key=True, verbose_name=_("mind"))
    scanned_at = models.DateTimeField(_("scanned"), null=True)
    file_count = models.PositiveIntegerField(_("files"), default=0)
    truncated = models.BooleanField(_("truncated"), default=False)
    recent_changes = models.JSONField(default=list)
    #: When each change of the last half hour happened.
    change_times = models.JSONField(default=list)
    scan_problem = models.TextField(_("scan problem"), blank=True)
    write_problem = models.TextField(_("write problem"), blank=True)

    class Meta:
        verbose_name = _("room")
        verbose_name_plural = _("rooms")

    def __str__(self) -> str:
        return str(self.mind)


class Stimulus(models.Model):
    """One line of a mind's log. Write these through `senses.history.log`, which keeps the checkpoints true."""

    mind = models.ForeignKey(Mind, models.CASCADE, related_name="stimuli", db_index=False, verbose_name=_("mind"))
    event_id = models.CharField(_("event ID"), max_length=255)
    kind = models.CharField(_("kind"), max_length=20, choices=[(kind.value, kind.value) for kind in Kind])
    at = models.DateTimeField(_("time"))
    arrival = models.BigIntegerField(default=0)
    #: A message's verdict, a loop's id, or a temperament's constants. Never a person's words.
    detail = models.TextField(_("detail"), blank=True)
    level = models.FloatField(_("level"), default=0)
    count = models.PositiveIntegerField(_("changes"), default=0)
    since = models.DateTimeField(null=True, blank=True)
    retracted = models.BooleanField(_("retracted"), default=False)
    session = models.CharField(_("session"), max_length=255, blank=True)
    agent = models.CharField(_("subagent"), max_length=255, blank=True)
    strength = models.FloatField(_("strength"), default=1)
    #: Their names, with spaces between.
    cues = models.TextField(_("cues"), blank=True)
    #: The fields of a `senses.engine.stimuli.Call` that are set.
    call = models.JSONField(_("tool call"), null=True, blank=True)
    #: It was heard of as it happened, and not from a past log or long after. Only these can cause a notice.
    live = models.BooleanField(default=False, editable=False)
    #: What it is known by where a harness has copied it under a new id, or where it has no id of its own.
    fingerprint = models.CharField(max_length=255, blank=True, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mind", "event_id"], name="one_stimulus_per_event")]
        indexes = [
            models.Index(fields=["mind", "at"], name="stimulus_by_time"),
            models.Index(fields=["mind", "kind", "at"], name="stimulus_by_kind"),
            models.Index(fields=["mind", "session", "at"], name="stimulus_by_session"),
            models.Index(fields=["mind", "fingerprint"], name="stimulus_by_fingerprint"),
        ]
        verbose_name = _("stimulus")
        verbose_name_plural = _("stimuli")

    def __str__(self) -> str:
        return f"{self.kind} {self.at:%Y-%m-%d %H:%M:%S}"

    @property
    def retractable(self) -> bool:
        return self.kind not in (Kind.TEMPERAMENT, Kind.LOOP_OPENED, Kind.LOOP_RESOLVED, Kind.LOOP_REOPENED)


class Session(models.Model):
    """A summary of the stimuli that name one session. `senses.history.sessions` keeps it true."""

    HARNESSES = {
        "dsh": "DeepSeek Harness",
        "claude-code": "Claude Code",
        "codex": "Codex",
        "chat": _("Chat"),
        "api": "API",
    }

    mind = models.ForeignKey(Mind, models.CASCADE, related_name="sessions", db_index=False, verbose_name=_("mind"))
    key = models.CharField(_("session"), max_length=255)
    harness = models.CharField(_("harness"), max_length=20)
    started_at = models.DateTimeField(_("started"))
    last_at = models.DateTimeField(_("last active"))
    is_empty = models.BooleanField(default=False)
    summary = models.JSONField(default=dict)
    #: When its last episode ended, or will if nothing more happens.
    stuck_until = models.DateTimeField(null=True)
    #: For each episode's key, the time up to which it needs no more nudging.
    nudged = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mind", "key"], name="one_session_per_key")]
        indexes = [
            models.Index(fields=["mind", "last_at"], name="session_by_time"),
            models.Index(fields=["mind", "stuck_until"], name="session_by_episode"),
        ]
        verbose_name = _("session")
        verbose_name_plural = _("sessions")

    def __str__(self) -> str:
        return self.key

    @property
    def harness_title(self) -> str:
        return str(self.HARNESSES.get(self.harness, self.harness))

    @property
    def work(self) -> Work:
        return WORK.validate_python(self.summary)

    @work.setter
    def work(self, work: Work) -> None:
        self.summary = WORK.dump_python(work, mode="json")


class Checkpoint(models.Model):
    """A cache: the state after every stimulus up to and including `at`."""

    mind = models.ForeignKey(Mind, models.CASCADE, related_name="checkpoints", db_index=False, verbose_name=_("mind"))
    at = models.DateTimeField(_("time"))
    #: The entry in force. Unconstrained, so that deleting a long log needs no look-up for each row.
    temperament = models.ForeignKey(Stimulus, models.DO_NOTHING, related_name="+", db_constraint=False, db_index=False)
    state = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mind", "at"], name="one_checkpoint_at_a_time")]
        verbose_name = _("checkpoint")
        verbose_name_plural = _("checkpoints")

    def __str__(self) -> str:
        return f"{self.at:%Y-%m-%d %H:%M:%S}"


class OpenLoop(models.Model):
    mind = models.ForeignKey(Mind, models.CASCADE, related_name="loops", verbose_name=_("mind"))
    key = models.CharField("ID", max_length=100, editable=False)
    title = models.CharField(_("title"), max_length=500)
    note = models.TextField(_("note"), max_length=5000, blank=True)
    created_at = models.DateTimeField(_("created"), editable=False)
    resolved_at = models.DateTimeField(_("resolved"), null=True, editable=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["mind", "key"], name="one_loop_per_key")]
        verbose_name = _("open loop")
        verbose_name_plural = _("open loops")

    def __str__(self) -> str:
        return self.title

    @property
    def automatic(self) -> bool:
        """The loop of a red check follows from the log, and is never saved."""
        return self.key.startswith(CHECK_LOOP)


class SeenFolder(models.Model):
    """A folder that events came from while it was not watched."""

    path = models.CharField(_("folder"), max_length=800, unique=True)
    seen_at = models.DateTimeField(_("last seen"))

    class Meta:
        verbose_name = _("unwatched folder")
        verbose_name_plural = _("unwatched folders")

    def __str__(self) -> str:
        return self.path


class SenseSettings(Singleton):
    saved_mind = models.ForeignKey(
        Mind,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        limit_choices_to={"role": Mind.Role.AGENT, "fallback": False},
        verbose_name=_("default workspace"),
    )
    #: What the order of workspace settings last came to.
    default_mind = models.ForeignKey(Mind, models.SET_NULL, null=True, editable=False, related_name="default_in")
    disabled = models.JSONField(_("disabled senses"), default=list, blank=True, validators=[validate_senses])
    mood_in_note = models.BooleanField(_("Tell the agent its mood on each turn"), default=True)
    check_loops = models.BooleanField(_("Open a loop when a turn leaves a check red"), default=True)
    nudges = models.BooleanField(_("Nudge the agent when it is stuck"), default=True)
    praise = models.TextField(_("praise phrases"), max_length=10_000, blank=True)
    rebuke = models.TextField(_("rebuke phrases"), max_length=10_000, blank=True)
    keep_days = models.PositiveIntegerField(
        _("Forget history older than"),
        null=True,
        blank=True,
        validators=[MinValueValidator(7), MaxValueValidator(36_500)],
        help_text=_("In days, at least 7. Loops stay. Leave it empty to keep everything."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("sense settings")

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.default_mind_id = self.saved_mind_id or self.default_mind_id
        super().save(*args, **kwargs)
