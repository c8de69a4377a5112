from typing import Any

from django.core.validators import MaxValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from dsh_web.core import limits
from dsh_web.core.text import clip
from lives.cards.values import mapping
from lives.models import Life

DEFAULT_SCAN_DEPTH = 2
#: For the entries that keys bring in, where the card sets no budget.
DEFAULT_TOKEN_BUDGET = 4_000


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


class Card(models.Model):
    """What a character card says of a life, beyond the life's own fields."""

    life = models.OneToOneField(
        Life, models.CASCADE, primary_key=True, related_name="card", verbose_name=_("digital life")
    )
    #: The card's fields as they came, less the lore entries and alternate greetings. An export starts from them.
    original = models.JSONField(default=dict, editable=False)
    #: Of the lore and greetings as they were imported, to tell a changed file from an edit that was made here.
    digest = models.CharField(max_length=64, blank=True, editable=False)
    greetings = models.JSONField(_("alternate greetings"), default=list, editable=False)
    scan_depth = models.PositiveIntegerField(
        _("Recent messages to search for keys"),
        default=DEFAULT_SCAN_DEPTH,
        validators=[MaxValueValidator(limits.LORE_SCAN_DEPTH)],
    )
    token_budget = models.PositiveIntegerField(
        _("Most tokens of lore in one turn"),
        null=True,
        blank=True,
        help_text=_("Left empty, it is 4,000, and entries that are always sent do not count."),
        validators=[MaxValueValidator(limits.LORE_TOKENS)],
    )
    recursive_scanning = models.BooleanField(_("Let one entry's text bring in another"), default=False)

    class Meta:
        verbose_name = _("character card")
        verbose_name_plural = _("character cards")

    def __str__(self) -> str:
        return self.life_id


class LoreEntry(models.Model):
    class Logic(models.IntegerChoices):
        """With SillyTavern's numbers."""

        ANY = 0, _("One of them must appear too")
        ALL = 3, _("All of them must appear too")
        NONE = 2, _("None of them may appear")
        NOT_ALL = 1, _("They may not all appear")

    card = models.ForeignKey(Card, models.CASCADE, related_name="entries", verbose_name=_("character card"))
    name = models.CharField(_("name"), max_length=200, blank=True)
    keys = models.TextField(_("keys"), blank=True, help_text=_("One a line. Any of them brings the entry in."))
    secondary_keys = models.TextField(_("secondary keys"), blank=True, help_text=_("One a line."))
    secondary_logic = models.PositiveSmallIntegerField(
        _("If there are secondary keys"), choices=Logic, default=Logic.ANY
    )
    content = models.TextField(_("text"), blank=True)
    enabled = models.BooleanField(_("enabled"), default=True)
    constant = models.BooleanField(_("Send it whatever is said"), default=False)
    case_sensitive = models.BooleanField(_("Keys are case-sensitive"), default=False)
    whole_words = models.BooleanField(_("Keys match whole words only"), default=False)
    use_regex = models.BooleanField(_("Keys are regular expressions"), default=False)
    insertion_order = models.IntegerField(_("insertion order"), default=100, help_text=_("Lower numbers come first."))
    priority = models.IntegerField(
        _("priority"),
        null=True,
        blank=True,
        help_text=_("Over the budget, the lowest goes first. Without one, the insertion order counts."),
    )
    #: The entry's other fields as they came. An export starts from them.
    original = models.JSONField(default=dict, editable=False)

    class Meta:
        ordering = ["insertion_order", "pk"]
        verbose_name = _("lore entry")
        verbose_name_plural = _("lore entries")

    def __str__(self) -> str:
        return self.name or clip(", ".join(self.key_list) or self.content, 60)

    @property
    def key_list(self) -> list[str]:
        return lines_of(self.keys)

    @property
    def all_keys(self) -> list[str]:
        return [*self.key_list, *lines_of(self.secondary_keys)]

    @property
    def extensions(self) -> dict[str, Any]:
        return mapping(self.original.get("extensions"))

    @property
    def rank(self) -> int:
        return self.insertion_order if self.priority is None else self.priority


class Opening(models.Model):
    """The greeting that was chosen for a conversation. Without one, it is the life's own."""

    conversation = models.OneToOneField(
        "chat.Conversation", models.CASCADE, related_name="opening", verbose_name=_("conversation")
    )
    number = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        verbose_name = _("chosen greeting")
        verbose_name_plural = _("chosen greetings")

    def __str__(self) -> str:
        return f"#{self.conversation_id}"


class Avatar(models.Model):
    life = models.OneToOneField(
        Life, models.CASCADE, primary_key=True, related_name="avatar", verbose_name=_("digital life")
    )
    #: WebP in base64: a backup holds every row as JSON.
    picture = models.TextField(editable=False)
    #: Part of its address, so that a browser can keep it until it changes.
    digest = models.CharField(max_length=16, editable=False)

    class Meta:
        verbose_name = _("avatar")
        verbose_name_plural = _("avatars")

    def __str__(self) -> str:
        return self.life_id
