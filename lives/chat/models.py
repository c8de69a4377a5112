import uuid
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from dsh_web.core.errors import Disabled
from dsh_web.core.text import clip, one_line
from lives.models import Life
from senses.models import Mind


def new_event_key() -> str:
    """A row's number can come again after a restore, and its events would then pass for repeats."""
    return uuid.uuid4().hex


class Conversation(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, editable=False, verbose_name=_("user"))
    title = models.CharField(_("title"), max_length=200, blank=True)
    #: The workspace's mind, in a main conversation.
    mind = models.ForeignKey(Mind, models.SET_NULL, null=True, editable=False, verbose_name=_("mind"))
    life = models.ForeignKey(Life, models.SET_NULL, null=True, editable=False, verbose_name=_("digital life"))
    #: Set in a standalone conversation, and still there when its life is not. At a round table, all their names.
    life_name = models.CharField(max_length=100, blank=True, editable=False)
    #: A round table has `seats` in place of a life or a mind.
    is_table = models.BooleanField(default=False, editable=False)
    event_key = models.CharField(max_length=32, default=new_event_key, editable=False)
    updated_at = models.DateTimeField(_("time"), default=timezone.now, editable=False)

    class Meta:
        indexes = [models.Index(fields=["user", "-updated_at"], name="conversation_by_time")]
        ordering = ["-updated_at", "-pk"]
        verbose_name = _("conversation")
        verbose_name_plural = _("conversations")

    def __str__(self) -> str:
        return self.title or (self.speaker if self.life_name else str(_("New chat")))

    def start_of_turn(self, number: int) -> int:
        """The id of the user's message in that turn, counting from 0. It is 0 if there is no such turn."""
        turns = self.messages.filter(role=Message.Role.USER).values_list("pk", flat=True)
        return turns[number:].first() or 0

    def mark_written(self, text: str) -> None:
        """It moves to the top of the list, and its first message gives it a title."""
        self.title = self.title or clip(one_line(text[:500]), 40)
        self.updated_at = timezone.now()
        self.save(update_fields=["title", "updated_at"])

    @property
    def standalone(self) -> bool:
        return bool(self.life_name) and not self.is_table

    @property
    def speaker(self) -> str:
        return self.life.name if self.life else self.life_name or str(_("Agent"))

    @property
    def closed_because(self) -> str:
        if self.standalone and not (self.life and self.life.enabled):
            return str(_("This life is disabled or has been deleted, so the conversation can only be read."))
        if self.is_table and not self.open_seats.exists():
            return str(_("Every life at this table is disabled or has been deleted, so it can only be read."))
        return ""

    @property
    def open_seats(self) -> models.QuerySet["Seat"]:
        return self.seats.filter(life__enabled=True).select_related("life__mind")


class Seat(models.Model):
    """A life's place at a round table. It outlasts the life, whose words keep their name."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="seats", verbose_name=_("conversation"))
    life = models.ForeignKey(Life, models.SET_NULL, null=True, editable=False, verbose_name=_("digital life"))
    life_name = models.CharField(_("name"), max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "life"], name="one_seat_per_life")]
        ordering = ["pk"]
        verbose_name = _("seat at a round table")
        verbose_name_plural = _("seats at round tables")

    def __str__(self) -> str:
        return self.life.name if self.life else self.life_name

    def get_enabled_life(self) -> Life:
        if not (self.life and self.life.enabled):
            raise Disabled(_("“%(name)s” is disabled or has been deleted.") % {"name": self})
        return self.life


class Message(models.Model):
    """A reply's row is also its stream: the worker saves the text as it comes, and pages poll."""

    class Role(models.TextChoices):
        USER = "user", _("user")
        ASSISTANT = "assistant", _("reply")

    class State(models.TextChoices):
        PENDING = "pending", _("waiting")
        STREAMING = "streaming", _("being written")
        DONE = "done", _("done")
        STOPPED = "stopped", _("stopped")
        FAILED = "failed", _("failed")

    class Move(models.TextChoices):
        ROUND = "round", _("Another round")
        SUMMARY = "summary", _("Sum up")

    UNFINISHED = (State.PENDING, State.STREAMING)

    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="messages", verbose_name=_("conversation")
    )
    role = models.CharField(_("role"), max_length=10, choices=Role)
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.DONE, db_index=True)
    at = models.DateTimeField(_("time"), default=timezone.now)
    #: In a reply, these two are of the last step. Those that called tools are in `steps`.
    text = models.TextField(_("text"), blank=True)
    reasoning = models.TextField(_("reasoning"), blank=True)
    #: Each has `text`, `reasoning` and `calls`; a call has `id`, `name`, `arguments` and, once run, `result`.
    steps = models.JSONField(default=list)
    #: What the lives that the user mentioned said, before a standalone life replied.
    mentioned = models.JSONField(default=list)
    error = models.TextField(_("error"), blank=True)
    #: What the model gets after a user's text, or before a life's check-in. It is kept, so that later requests
    #: repeat the same bytes.
    note = models.TextField(blank=True)
    #: Chosen by the sender, so that a message sent twice is stored once.
    key = models.CharField(max_length=100, blank=True)
    language = models.CharField(max_length=10, blank=True)
    #: Roughly what it costs in a prompt.
    tokens = models.PositiveIntegerField(default=0)
    turns_left_out = models.PositiveIntegerField(default=0)
    rating = models.CharField(_("rating"), max_length=10, blank=True)
    #: Counts retries, so that a worker on an earlier attempt can tell that the row is no longer its own.
    attempt = models.PositiveIntegerField(default=0)
    revision = models.PositiveIntegerField(default=0)
    claimed_at = models.DateTimeField(null=True)
    event_key = models.CharField(max_length=32, default=new_event_key, editable=False)
    #: During a retry, the reply as it was. It comes back if the retry fails.
    previous = models.JSONField(null=True, editable=False)
    #: What the endpoint sent with the last step and wants back: its `url`, and the `fields`. A step has the same.
    opaque = models.JSONField(default=dict, editable=False)
    without_tools = models.BooleanField(default=False, editable=False)
    #: Whose reply it is, at a round table. There each reply has its own `note`, and a summary has no seat.
    seat = models.ForeignKey(Seat, models.CASCADE, null=True, editable=False, related_name="replies")
    #: The button that the user pressed at a round table, in place of typing this message.
    move = models.CharField(max_length=10, choices=Move, blank=True, editable=False)
    #: The user went away after this message, and its life has had its one chance to write first.
    followed_up = models.BooleanField(default=False, editable=False)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("message")
        verbose_name_plural = _("messages")

    def __str__(self) -> str:
        return self.whole_text[:80]

    @property
    def unfinished(self) -> bool:
        return self.state in self.UNFINISHED

    @property
    def awaits_words(self) -> bool:
        return self.unfinished and not self.text

    @property
    def is_greeting(self) -> bool:
        return self.role == self.Role.ASSISTANT and not self.language

    @property
    def author(self) -> Life | None:
        """The life that wrote it, if one did."""
        if self.role == self.Role.USER:
            return None
        return self.seat.life if self.seat else self.conversation.life

    @property
    def speaker(self) -> str:
        """The name above a reply."""
        if self.conversation.is_table:
            return str(self.seat or _("Summary"))
        return self.conversation.speaker

    @property
    def whole_text(self) -> str:
        return "\n\n".join(filter(None, [*(step["text"] for step in self.steps), self.text]))

    @property
    def answers(self) -> list[dict[str, Any]]:
        """Of every life that was consulted for this reply, in order. One that failed has `error` and no `answer`."""
        calls = [call for step in self.steps for call in step["calls"]]
        return [*self.mentioned, *(answer for call in calls for answer in call.get("answers", []))]


class Attachment(models.Model):
    conversation = models.ForeignKey(
        Conversation, models.CASCADE, related_name="attachments", verbose_name=_("conversation")
    )
    message = models.ForeignKey(Message, models.SET_NULL, null=True, editable=False, related_name="attachments")
    name = models.CharField(_("name"), max_length=255)
    text = models.TextField(_("text"), blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["conversation", "name"], name="one_attachment_per_name")]
        ordering = ["name"]
        verbose_name = _("attachment")
        verbose_name_plural = _("attachments")

    def __str__(self) -> str:
        return self.name
