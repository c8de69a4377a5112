"""The queue of pending rewrites, which lives in the entries' own rows."""

import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core.background import stopping
from dsh_web.core.claims import Claim, held
from dsh_web.core.errors import Conflict
from dsh_web.core.llm.parts import Cause, Interrupted, ModelError, Target
from dsh_web.core.llm.targets import target_for, target_or_none
from dsh_web.core.llm.transport import Deadline
from dsh_web.core.models import Purpose
from dsh_web.core.tokens import digest
from voice import lines
from voice.day_files import mark_stale_from
from voice.diary import wake_rewriters
from voice.models import Entry, RewriteState, VoiceSettings

logger = logging.getLogger(__name__)

State = Entry.State
AT_ONCE = 2
BACKOFF = [timedelta(seconds=seconds) for seconds in (10, 60, 300)]
REASONING_KEPT = timedelta(days=7)


def pending() -> QuerySet[Entry]:
    return Entry.objects.filter(state=State.PENDING)


def rewrite_pending() -> None:
    while not stopping.is_set() and pending().exists():
        config = VoiceSettings.load()
        target = target_or_none(Purpose.VOICE)
        entry = _claim_next(config, target)
        if entry is None or target is None:
            return
        _rewrite(entry, config, target)


def pause_reason(state: RewriteState, target: Target | None) -> str:
    return state.pause if target and state.paused_for == _account(target) else ""


def resume() -> None:
    RewriteState.objects.update(pause="", paused_for="")
    wake_rewriters()


def rewrite_again(entries: QuerySet[Entry]) -> int:
    """Queue those that failed or were only archived, and say how many."""
    config = VoiceSettings.load()
    if not config.sources_rewritten:
        raise Conflict(_("Rewriting is switched off. Switch it on in the diary's settings first."))
    if RewriteState.load().is_capped(config):
        raise Conflict(
            _("Today's cap on rewrites is reached. Raise it in the diary's settings, or wait until tomorrow.")
        )
    target_for(Purpose.VOICE)
    again = entries.filter(state__in=[State.FAILED, State.ARCHIVED], block="", source__in=config.sources)
    count = again.update(state=State.PENDING, error="", attempts=0, due_at=None, claimed_at=None)
    resume()
    return count


def forget_old_reasoning() -> None:
    old = Entry.objects.filter(state__in=[State.PENDING, State.FAILED], at__lt=timezone.now() - REASONING_KEPT)
    if (kept := old.exclude(reasoning="")).exists():
        kept.update(reasoning="")


def _account(target: Target) -> str:
    return digest(f"{target.url} {target.key}")


@transaction.atomic
def _claim_next(config: VoiceSettings, target: Target | None) -> Entry | None:
    state = RewriteState.locked()
    now = timezone.now()
    waiting = pending().exclude(held())
    archived = {"state": State.ARCHIVED, "reasoning": "", "error": ""}
    waiting.exclude(source__in=config.sources_rewritten if target else []).update(**archived)
    if state.is_capped(config):
        if pending().filter(held()).exists():  # that call may be refused, and give its place back
            return None
        waiting.update(**archived)  # not kept for tomorrow, whose own cap they would use up
    if pause_reason(state, target) or pending().filter(held()).count() >= AT_ONCE:
        return None
    # A time further off than any backoff means that the clock was set back.
    entry = waiting.exclude(due_at__gt=now, due_at__lte=now + BACKOFF[-1]).order_by("at", "pk").first()
    if entry:
        state.count = state.count + 1 if state.day == timezone.localdate() else 1
        state.day = timezone.localdate()
        state.save()
        entry.attempts += 1
        pending().filter(pk=entry.pk).update(claimed_at=now, attempts=F("attempts") + 1)
    return entry


def _rewrite(entry: Entry, config: VoiceSettings, target: Target) -> None:
    mine = pending().filter(pk=entry.pk, attempts=entry.attempts)
    try:
        deadline = Deadline(lines.DEADLINE_SECONDS, Claim(mine).lost)
        line = lines.ask_for_line(target, config, entry.reasoning or entry.raw, deadline)
    except Interrupted:
        mine.update(claimed_at=None)
    except ModelError as error:
        logger.info("Attempt %d to rewrite diary entry %d failed: %s", entry.attempts, entry.pk, error)
        if error.refused:
            RewriteState.objects.filter(count__gt=0).update(count=F("count") - 1)
        if error.cause is Cause.ACCOUNT:
            RewriteState.objects.update(pause=str(error), paused_for=_account(target))
            mine.update(claimed_at=None, error=str(error))
        elif error.cause is Cause.TRANSIENT and entry.attempts <= len(BACKOFF):
            mine.update(claimed_at=None, error=str(error), due_at=timezone.now() + BACKOFF[entry.attempts - 1])
        else:
            mine.update(claimed_at=None, error=str(error), state=State.FAILED)
    else:
        with transaction.atomic():
            mark_stale_from([entry] if line else [])
            mine.update(state=State.REWRITTEN if line else State.SILENT, line=line, reasoning="", error="")
