"""A life writing first, from what it remembers. It counts as a `check_in` notice, and keeps to that kind's rules."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core.errors import Problem
from dsh_web.core.llm.client import complete
from dsh_web.core.llm.parts import ModelError, Prompt
from dsh_web.core.llm.targets import count_usage, target_for
from dsh_web.core.llm.transport import Deadline
from dsh_web.core.models import Purpose
from lives.chat.models import Conversation, Message
from lives.chat.prompts import estimate, system_prompt
from lives.memory.recall import recall_latest
from lives.models import Life
from senses.engine.moment import Moment
from senses.history import replay
from senses.models import Mind
from senses.notices.delivering import queue_deliveries
from senses.notices.models import Notice, NoticeSettings
from senses.notices.occasions import backoff, recent_notices, within_budget

logger = logging.getLogger(__name__)

KIND = Notice.Kind.CHECK_IN
SILENCE = "[SILENT]"
AWAY = "[From the app] The user has been away for a day or more, and you may write first."
TASK = (
    f"{AWAY} If your memories hold something of theirs that is worth asking about, do so in one or two sentences, in "
    f"their language. Invent nothing, and do not say that you missed them. Otherwise answer only {SILENCE}."
)
DEADLINE_SECONDS = 60
LONGEST_ABSENCE = timedelta(weeks=2)


def willing_lives() -> QuerySet[Life]:
    return Life.objects.filter(checks_in=True, memory=True, enabled=True, mind__paused=False)


def check_in() -> None:
    for life in willing_lives():
        conversation = Conversation.objects.filter(life=life).first()
        if not (conversation and life.mind):
            continue
        try:
            _check_in(life, life.mind, conversation)
        except (Problem, ModelError) as error:
            logger.warning("@%s could not check in: %s", life.id, error)


def _check_in(life: Life, mind: Mind, conversation: Conversation) -> None:
    last_word = _last_word(life)
    if not (last_word and _is_due(mind, last_word) and _is_allowed(mind, NoticeSettings.load())):
        return
    # Whatever comes of it, one absence costs one call.
    if not Message.objects.filter(pk=last_word.pk, followed_up=False).update(followed_up=True):
        return
    text = _ask(life, conversation)
    with transaction.atomic():
        config = NoticeSettings.locked()
        is_there = Conversation.objects.select_for_update(no_key=True).filter(pk=conversation.pk)
        if text and is_there and _last_word(life) == last_word and _is_allowed(mind, config):
            _write(mind, conversation, text)


def _last_word(life: Life) -> Message | None:
    return Message.objects.filter(conversation__life=life, role=Message.Role.USER).last()


def _is_due(mind: Mind, last_word: Message) -> bool:
    """A life's needs do not drain while nobody asks it anything, so the absence alone decides."""
    now = timezone.now()
    wait = timedelta(days=backoff(KIND, recent_notices(now)))
    if last_word.followed_up or not wait <= now - last_word.at < LONGEST_ABSENCE:
        return False
    moment = Moment(replay.state_at(mind, now), mind.zone)
    return moment.should_speak and not moment.late


def _is_allowed(mind: Mind, config: NoticeSettings) -> bool:
    now = timezone.now()
    is_muted = KIND in config.muted_kinds or config.muted_minds.contains(mind)
    return not is_muted and within_budget(KIND, config, recent_notices(now), now.timestamp())


def _ask(life: Life, conversation: Conversation) -> str:
    """Empty if it has nothing to say."""
    memories = recall_latest(life, conversation.user_id).note
    if not memories:
        return ""
    messages = [
        {"role": "system", "content": system_prompt(conversation)},
        {"role": "user", "content": f"{TASK}\n\n{memories}"},
    ]
    target = target_for(Purpose.LIVES, life.model)
    reply = complete(target, Prompt(messages, thinking=False, max_tokens=target.brief), Deadline(DEADLINE_SECONDS))
    count_usage(Purpose.LIVES, reply.usage)
    return "" if reply.cut_off or SILENCE in reply.text.upper() else reply.text.strip()


def _write(mind: Mind, conversation: Conversation, text: str) -> None:
    """The notice may leave the machine, so it holds none of the life's words."""
    now = timezone.now()
    conversation.messages.create(role=Message.Role.ASSISTANT, text=text, note=AWAY, tokens=estimate(AWAY + text))
    Conversation.objects.filter(pk=conversation.pk).update(updated_at=now)
    notice = Notice.objects.create(
        mind=mind,
        kind=KIND,
        at=now,
        text=_("%(name)s has written to you.") % {"name": conversation.speaker},
        why=_("This is said once, until you write again."),
        page=reverse("chat", args=[conversation.pk]),
    )
    queue_deliveries(notice)
