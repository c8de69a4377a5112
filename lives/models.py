import os
import re
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from slugify import slugify

from dsh_web.core.models import Singleton
from dsh_web.core.searching import folded
from dsh_web.core.text import one_line
from lives import identity
from senses.models import Mind

CONSULTATION_SECONDS = 180
ID_PATTERN = r"\A[a-z0-9][a-z0-9-]*\Z"
CHINESE_CATEGORIES = {"business": "商业", "science": "科学", "culture": "文化", "custom": "自定义"}
TAG_SEPARATOR = re.compile("[,，、]")


def tidy_tags(tags: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (one_line(part) for tag in tags for part in TAG_SEPARATOR.split(tag)))))


def search_text_of(life: Any) -> str:
    """Migrations give it their own kind of life."""
    sounds = slugify(life.name)
    initials = "" if life.name.isascii() else "".join(part[:1] for part in sounds.split("-"))
    category = [life.category, CHINESE_CATEGORIES.get(life.category, ""), life.custom_category]
    words = [life.id, life.name, sounds.replace("-", ""), initials, *category, life.tag_text, life.description]
    return folded(" ".join(words))


class Life(models.Model):
    """Save it with `lives.records.save_life`, which writes its identity file too."""

    class Category(models.TextChoices):
        BUSINESS = "business", _("business")
        SCIENCE = "science", _("science")
        CULTURE = "culture", _("culture")
        CUSTOM = "custom", _("custom")

    id = models.CharField(
        "ID",
        primary_key=True,
        max_length=64,
        validators=[
            RegexValidator(ID_PATTERN, _("Use lowercase letters, digits and hyphens, such as startup-mentor."))
        ],
        error_messages={"unique": _("Another life has this ID.")},
    )
    name = models.CharField(_("name"), max_length=100)
    description = models.CharField(_("description"), max_length=2000, blank=True)
    category = models.CharField(_("category"), max_length=10, choices=Category, default=Category.CUSTOM)
    custom_category = models.CharField(_("custom category"), max_length=100, blank=True)
    #: Joined by ", ". Plain text, unlike JSON, can be searched for Chinese on SQLite.
    tag_text = models.CharField(_("tags"), max_length=2000, blank=True)
    agent = models.CharField(_("Agent file"), max_length=1000, blank=True)
    model = models.CharField(_("model"), max_length=200, blank=True)
    enabled = models.BooleanField(_("enabled"), default=True)
    moody = models.BooleanField(_("Let its mood colour its answers"), default=False)
    memory = models.BooleanField(_("Let it remember conversations and consultations"), default=False)
    checks_in = models.BooleanField(_("Let it write first when you have been away"), default=False)
    greeting = models.TextField(_("greeting"), max_length=10_000, blank=True)
    #: One path a line.
    folders = models.TextField(_("folders that it may read"), max_length=10_000, blank=True)
    #: A digest of what it was imported from, so that importing that again changes nothing, even after an edit.
    origin = models.CharField(max_length=64, blank=True, editable=False, db_index=True)
    #: A digest of the other fields as they were imported, to tell a changed file from a life that was edited here.
    origin_details = models.CharField(max_length=64, blank=True, editable=False)
    #: All that it can be found by, in lower case, with its name in pinyin too.
    search_text = models.TextField(blank=True, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    #: This app wrote the managed file. One that it merely found is copied before a change, and never deleted.
    owns_file = models.BooleanField(default=False, editable=False)
    #: Made when it is first needed: most of a large imported cast is never asked anything.
    mind = models.OneToOneField(Mind, models.SET_NULL, null=True, editable=False, related_name="life")

    class Meta:
        ordering = ["id"]
        verbose_name = _("digital life")
        verbose_name_plural = _("digital lives")

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.search_text = search_text_of(self)
        super().save(*args, **kwargs)

    @property
    def tags(self) -> list[str]:
        return tidy_tags([self.tag_text])

    @property
    def group(self) -> str:
        """The category under which it is consulted."""
        return self.custom_category if self.category == self.Category.CUSTOM and self.custom_category else self.category

    @property
    def group_label(self) -> str:
        return self.group if self.group != self.category else self.get_category_display()

    @property
    def identity_problem(self) -> str:
        try:
            self.read_identity()
        except identity.IdentityError as error:
            return str(error)
        return ""

    @property
    def identity_path(self) -> Path:
        return Path(os.path.expanduser(self.agent)) if self.agent else identity.managed_path(self.id)

    def read_identity(self) -> str:
        return identity.read_identity(self.identity_path)

    def clean(self) -> None:
        self.name = one_line(self.name)
        self.description = one_line(self.description)
        self.custom_category = one_line(self.custom_category)
        self.tag_text = ", ".join(self.tags)
        if not self.name:
            raise ValidationError({"name": _("Give it a name.")})


class LifeSettings(Singleton):
    class Provider(models.TextChoices):
        SPAWN = "spawn", _("spawn: a fresh call to the model that is set in this app")
        DSH = "dsh", _("dsh: a real DeepSeek Harness subagent, with no tools")

    provider = models.CharField(
        _("Subagent provider"),
        max_length=10,
        choices=Provider,
        default=Provider.SPAWN,
        help_text=_(
            "Who runs a consultation. Either way the life sees only its identity and the question. "
            "dsh takes about two seconds and 300 MB more, and needs an endpoint that speaks Anthropic's Messages API."
        ),
    )
    max_batch_size = models.PositiveSmallIntegerField(
        _("Most lives asked in one category"), default=3, validators=[MinValueValidator(1), MaxValueValidator(32)]
    )

    class Meta:
        verbose_name = verbose_name_plural = _("digital life settings")


class Consultation(models.Model):
    life = models.ForeignKey(Life, models.CASCADE, related_name="consultations", verbose_name=_("digital life"))
    #: Shared by the answers to one question put to a category.
    batch = models.UUIDField(null=True, db_index=True)
    question = models.TextField(_("question"))
    answer = models.TextField(_("answer"), blank=True)
    error = models.TextField(_("error"), blank=True)
    at = models.DateTimeField(_("time"), default=timezone.now)
    #: False while the life is still thinking, and for good if the app was stopped meanwhile.
    finished = models.BooleanField(default=True, editable=False)
    seconds = models.FloatField(_("seconds"), default=0)
    input_tokens = models.PositiveIntegerField(_("input tokens"), default=0)
    output_tokens = models.PositiveIntegerField(_("output tokens"), default=0)

    class Meta:
        ordering = ["-at", "-pk"]
        verbose_name = _("consultation")
        verbose_name_plural = _("consultations")

    def __str__(self) -> str:
        return f"{self.life_id}: {self.question[:50]}"

    @property
    def is_running(self) -> bool:
        return not self.finished and timezone.now() - self.at < timedelta(seconds=CONSULTATION_SECONDS + 20)
