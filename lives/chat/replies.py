"""Writing a reply: the loop of asking the model and running its tools."""

import logging
import threading
import time
from datetime import timedelta
from typing import Any

from django.db.models import F
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.claims import Claim, held
from dsh_web.core.errors import Disabled, Problem
from dsh_web.core.llm.client import stream
from dsh_web.core.llm.parts import Interrupted, ModelError, Prompt, Reply, Target
from dsh_web.core.llm.targets import count_usage, target_for
from dsh_web.core.llm.transport import Deadline
from dsh_web.core.models import Purpose
from dsh_web.core.redaction import GrowingText, redact
from lives.chat import prompts, table_prompts, tables
from lives.chat.conversations import finish, wake_writer
from lives.chat.feelings import event_id, session_key
from lives.chat.models import Message
from lives.chat.toolbox import Toolbox, describe_call, refusal
from lives.consultation import consult_each
from lives.memory.audiences import Asker
from lives.mentions import mentioned_lives
from lives.models import Life
from senses.models import Mind
from voice.diary import Thought, draft_entries, keep_entries
from voice.models import Source

logger = logging.getLogger(__name__)

State = Message.State
DEADLINE_SECONDS = 600
SAVE_SECONDS = 0.15
CALLS_A_STEP = 8
#: By then every request of a round has gone out, and the models are thinking.
HEARING_SECONDS = 0.3
LONGEST_WAIT = timedelta(minutes=10)
#: Six threads that build their requests together are slower than in turn, since each query hands the interpreter on.
_one_at_a_time = threading.Lock()


def write_reply(reply_id: int) -> None:
    waiting = Message.objects.filter(pk=reply_id, state=State.PENDING)
    for reply in waiting.select_related("conversation__life", "conversation__mind", "seat__life__mind"):
        claim = {"state": State.STREAMING, "claimed_at": timezone.now(), "revision": F("revision") + 1}
        if waiting.filter(attempt=reply.attempt).update(**claim):
            with translation.override(reply.language):
                writer = TableWriter if reply.conversation.is_table else Writer
                writer(reply).write()


def recover() -> None:
    """Wake the replies whose message was lost, and fail those whose worker died, so that none spins for ever."""
    waiting = Message.objects.filter(state=State.PENDING)
    abandoned = Message.objects.filter(state=State.STREAMING).exclude(held())
    for rows in (abandoned, waiting.filter(claimed_at__lt=timezone.now() - LONGEST_WAIT)):
        for reply in rows:
            with translation.override(reply.language):
                finish(reply, rows.filter(pk=reply.pk), State.FAILED, error=_("The reply was interrupted."))
    for reply_id in waiting.values_list("pk", flat=True):
        wake_writer(reply_id)


class Writer:
    def __init__(self, reply: Message) -> None:
        self.reply = reply
        self.conversation = reply.conversation
        self.claim = Claim(Message.objects.filter(pk=reply.pk, attempt=reply.attempt, state=State.STREAMING), every=1)
        self.unsaved = False
        self.saved_at = 0.0
        self.target: Target | None = None
        self.reasoning = GrowingText()

    def write(self) -> None:
        state = State.FAILED
        error = ""
        try:
            self._converse()
            state = State.DONE
        except Problem as problem:
            logger.info("The reply %s ended early: %s", self.reply.pk, problem.code)
            error = str(problem)
        except Exception:
            logger.exception("The reply %s failed", self.reply.pk)
            error = _("Something went wrong in the app. Its log has the details.")
        self.reply.reasoning = redact(self.reply.reasoning)
        self._keep_reasoning()
        ending = {
            "error": error,
            "opaque": _without_secrets(self.reply.opaque),
            "without_tools": self.reply.without_tools,
        }
        finish(self.reply, self.claim.rows, state, **ending, **self._progress())

    def _converse(self) -> None:
        reply = self.reply
        life = self.conversation.life
        if self.conversation.closed_because:
            raise Disabled(self.conversation.closed_because)
        target = _target_of(life)
        self.target = target
        system = prompts.system_prompt(self.conversation)
        toolbox = Toolbox(self.conversation, self._glance)
        if life:
            self._consult_mentioned(life)
        while True:
            prompt, reply.turns_left_out = prompts.build(reply, system, toolbox.describe(), target)
            step = self._stream(target, prompt)
            if step.cut_off:
                raise ModelError(_("The model's reply was cut off."))
            reply.without_tools = step.finish.without_tools
            if not step.calls:
                reply.opaque = {"url": target.url, "fields": step.finish.opaque} if step.finish.opaque else {}
                if not reply.whole_text.strip():
                    raise ModelError(_("The model's answer was empty."))
                return
            if len(reply.steps) == limits.TOOL_STEPS:
                raise ModelError(
                    _("The model was stopped after %(limit)d steps of tool calls.") % {"limit": limits.TOOL_STEPS}
                )
            self._run_tools(step, toolbox, target)

    def _consult_mentioned(self, life: Life) -> None:
        """Here a mention is a command, and so the server runs it: the life cannot answer in another's place."""
        question = self.conversation.messages.filter(pk__lt=self.reply.pk).latest("pk").text
        ids = [*mentioned_lives(question), *mentioned_lives(question, enabled=False)]
        found = Life.objects.exclude(pk=life.pk).in_bulk(ids)
        cards = {each: {"id": each, "name": found[each].name} for each in ids if each in found}
        for each, card in cards.items():
            if not found[each].enabled:
                card["error"] = _("The digital life “%(id)s” is disabled.") % {"id": each}
        self.reply.mentioned = list(cards.values())
        if cards:
            self._save(mentioned=self.reply.mentioned)
        if not (others := [found[each] for each in cards if found[each].enabled]):
            return
        try:
            asker = Asker(conversation_id=self.conversation.pk)
            asked = [outcome.consultation for outcome in consult_each(others, question, self._glance, asker)]
            results = [{"error": each.error} if each.error else {"answer": each.answer} for each in asked]
        except Problem as problem:
            results = [{"error": str(problem)}] * len(others)
        for other, result in zip(others, results, strict=True):
            cards[other.id].update(result)
        self._save(mentioned=self.reply.mentioned)

    def _stream(self, target: Target, prompt: Prompt) -> Reply:
        step = Reply()
        for event in stream(target, prompt, Deadline(DEADLINE_SECONDS, self._glance)):
            step.add(event)
            self.unsaved |= (step.text, step.reasoning) != (self.reply.text, self.reply.reasoning)
            if step.text and not self.reply.text:
                self.saved_at = 0.0  # the first words do not wait
            self.reply.text = step.text
            self.reply.reasoning = step.reasoning
        count_usage(Purpose.CHAT, step.usage)
        return step

    def _run_tools(self, step: Reply, toolbox: Toolbox, target: Target) -> None:
        reply = self.reply
        calls = step.calls[: 4 * CALLS_A_STEP]
        cards = [describe_call(call) for call in calls]
        self._keep_reasoning()
        opaque = {
            "url": target.url,
            "fields": step.finish.opaque,
            "calls": [call.opaque for call in calls],
            "returns_reasoning": step.finish.returns_reasoning,
        }
        reply.steps.append({"text": step.text, "reasoning": redact(step.reasoning), "calls": cards, "opaque": opaque})
        reply.text = reply.reasoning = ""
        for number, (call, card) in enumerate(zip(calls, cards, strict=True)):
            self._save_steps()
            if self.claim.is_lost:
                raise Interrupted(_("The reply was interrupted."))
            card.update(toolbox.run(call) if number < CALLS_A_STEP else refusal(_("Too many calls at once.")))
        if len(reply.steps) == limits.TOOL_STEPS:
            cards[-1]["result"] += "\n[No more tool calls are allowed in this reply. Answer now.]"
        self._save_steps()

    def _save_steps(self) -> None:
        self._save(steps=[step | {"opaque": _without_secrets(step["opaque"])} for step in self.reply.steps])

    def _glance(self) -> bool:
        """Called all the while that we wait: saves what has come, and says whether to give up."""
        if self.unsaved and time.monotonic() - self.saved_at > SAVE_SECONDS:
            self._save()
        return self.claim.lost()

    def _save(self, **fields: object) -> None:
        self.unsaved = False
        self.saved_at = time.monotonic()
        self.claim.renew(revision=F("revision") + 1, **self._progress(), **fields)

    def _progress(self) -> dict[str, Any]:
        return {
            "text": self.reply.text,
            "reasoning": self.reasoning.redact(self.reply.reasoning),
            "turns_left_out": self.reply.turns_left_out,
            "tokens": prompts.size_of(self.reply, self.target),
        }

    def _keep_reasoning(self) -> None:
        if not self.reply.reasoning or self.conversation.standalone:
            return
        mind = Mind.objects.filter(pk=self.conversation.mind_id or 0).first()
        if not (mind and mind.paused):
            key = event_id(self.reply, len(self.reply.steps))
            thought = Thought(key, self.reply.reasoning, mind=mind, session=session_key(self.conversation))
            keep_entries(draft_entries([thought], Source.CHAT))


class TableWriter(Writer):
    """No tools are offered at a round table, so a reply is one model call, as the page says."""

    def __init__(self, reply: Message) -> None:
        super().__init__(reply)
        self.hear_at: float | None = time.monotonic() + HEARING_SECONDS

    def _converse(self) -> None:
        try:
            self._answer()
        finally:
            self._hear()

    def _glance(self) -> bool:
        if self.hear_at and time.monotonic() > self.hear_at:
            self._hear()
        return super()._glance()

    def _hear(self) -> None:
        if self.hear_at:
            self.hear_at = None
            tables.hear_question(self.reply)

    def _answer(self) -> None:
        reply = self.reply
        life = reply.seat.get_enabled_life() if reply.seat else None
        with _one_at_a_time:
            self.target = _target_of(life)
            prompt, reply.turns_left_out = table_prompts.build(reply, self.target)
        step = self._stream(self.target, prompt)
        if step.cut_off:
            raise ModelError(_("The model's reply was cut off."))
        if not reply.text.strip():
            raise ModelError(_("The model's answer was empty."))

    def _keep_reasoning(self) -> None:
        """The diary is the agent's, and the agent is not at the table."""


def _target_of(life: Life | None) -> Target:
    """A life's own model is named at the lives' endpoint, and the chat's may not have it."""
    if life and life.model:
        return target_for(Purpose.LIVES, life.model)
    return target_for(Purpose.CHAT)


def _without_secrets(opaque: dict[str, Any]) -> dict[str, Any]:
    """A field may repeat the reasoning under a signature, and so cannot be redacted. With a secret, it is dropped."""
    fields = {name: value for name, value in opaque.get("fields", {}).items() if not _holds_a_secret(value)}
    return opaque and opaque | {"fields": fields}


def _holds_a_secret(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_a_secret, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and redact(value) != value
