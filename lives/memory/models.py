from typing import Any

from django.conf import settings
from django.db import models
from django.db.models.functions import Replace
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dsh_web.core.models import Singleton
from dsh_web.core.redaction import redact
from lives.chat.models import Conversation, Message
from lives.memory.terms import terms_of
from lives.models import Consultation, Life
from senses.models import Mind


class Memory(models.Model):
    """On SQLite, triggers keep the index. A migration that rebuilds this table must make them again."""

    life = models.ForeignKey(Life, models.CASCADE, related_name="memories", verbose_name=_("digital life"))
    text = models.TextField(_("text"))
    speaker = models.CharField(_("speaker"), max_length=150, blank=True)
    at = models.DateTimeField(_("time"), default=timezone.now)
    source = models.CharField(_("source"), max_length=200, blank=True)
    pinned = models.BooleanField(_("pinned"), default=False)
    #: If it is set, only this account's conversations may recall it.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    conversation = models.ForeignKey(Conversation, models.CASCADE, null=True, related_name="memories")
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="memories")
    consultation = models.ForeignKey(Consultation, models.CASCADE, null=True, related_name="memories")
    #: The workspace that the consultation came from.
    mind = models.ForeignKey(Mind, models.SET_NULL, null=True, related_name="+")
    #: The memories of one thread have consecutive numbers, far from those of any other.
    place = models.BigIntegerField(default=0)
    terms = models.TextField(blank=True)
    term_count = models.PositiveIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["life", "place"], name="memory_by_place"),
            models.Index(fields=["life", "-pinned", "-at", "-id"], name="memory_as_listed"),
        ]
        verbose_name = _("memory")
        verbose_name_plural = _("memories")

    def __str__(self) -> str:
        return self.text[:80]

    def redact_and_index(self) -> None:
        self.text = redact(self.text)
        self.speaker = redact(self.speaker)[:150]
        self.source = redact(self.source)[:200]
        terms = terms_of(f"{self.speaker} {self.text}")
        self.terms = " ".join(dict.fromkeys(terms))
        self.term_count = len(terms)


class Vector(models.Model):
    """A memory's embedding. It is in no backup, and is made again after a restore."""

    memory = models.OneToOneField(
        Memory, models.CASCADE, primary_key=True, related_name="vector", verbose_name=_("memory")
    )
    #: Empty if the model refused the text.
    data = models.BinaryField()

    class Meta:
        verbose_name = _("embedding")
        verbose_name_plural = _("embeddings")

    def __str__(self) -> str:
        return f"#{self.memory_id}"


class VectorIndex(Singleton):
    """Which model the vectors come from, which worker is making more, and how that is going."""

    model = models.TextField(_("model"), blank=True)
    holder = models.CharField(max_length=32, blank=True, editable=False)
    claimed_at = models.DateTimeField(null=True, editable=False)
    error = models.TextField(_("error"), blank=True)
    failed_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = verbose_name_plural = _("state of the embeddings")


class Quotation(models.Model):
    """A memory that was recalled for a user's message."""

    message = models.ForeignKey(Message, models.CASCADE, related_name="quotations")
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="quotations", verbose_name=_("memory"))
    #: As it stands in the message's note.
    line = models.TextField(_("text"))

    class Meta:
        verbose_name = _("recalled memory")
        verbose_name_plural = _("recalled memories")

    def __str__(self) -> str:
        return self.line[:80]


@receiver(post_delete, sender=Quotation)
def _unquote(instance: Quotation, **_signal: Any) -> None:
    """What is forgotten must not be sent again with an old message, though that costs the prompt cache once."""
    without_it = Replace("note", models.Value(f"\n{instance.line}"), output_field=models.TextField())
    Message.objects.filter(pk=instance.message_id).update(note=without_it)


class OffTheRecord(models.Model):
    conversation = models.OneToOneField(
        Conversation, models.CASCADE, related_name="off_the_record", verbose_name=_("conversation")
    )

    class Meta:
        verbose_name = _("conversation off the record")
        verbose_name_plural = _("conversations off the record")

    def __str__(self) -> str:
        return f"#{self.conversation_id}"


class Origin(models.Model):
    """Where a consultation came from. It is kept while memory is off too, for when the past is taken in."""

    consultation = models.OneToOneField(
        Consultation, models.CASCADE, related_name="origin", verbose_name=_("consultation")
    )
    mind = models.ForeignKey(Mind, models.SET_NULL, null=True, related_name="+", verbose_name=_("mind"))
    conversation = models.ForeignKey(Conversation, models.SET_NULL, null=True, related_name="+")
    #: Still true once that conversation has been deleted.
    from_chat = models.BooleanField(default=False)

    class Meta:
        verbose_name = _("origin of a consultation")
        verbose_name_plural = _("origins of consultations")

    def __str__(self) -> str:
        return f"#{self.consultation_id}"


class Pause(models.Model):
    """When memory was last turned off. Only what came later is taken in again, so deleted memories stay deleted."""

    life = models.OneToOneField(Life, models.CASCADE, related_name="+", verbose_name=_("digital life"))
    since = models.DateTimeField(_("time"))

    class Meta:
        verbose_name = _("pause in memory")
        verbose_name_plural = _("pauses in memory")

    def __str__(self) -> str:
        return self.life_id
