"""Making notices, and showing what the settings would have made."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from senses.engine.moment import Moment
from senses.history import replay
from senses.models import Mind, Session
from senses.notices.delivering import queue_deliveries
from senses.notices.models import Notice, NoticeSettings
from senses.notices.occasions import Occasion, Work, recent_notices, subject_of

#: Longer than any urgent notice waits, with the time for which it stays news.
LOOKING_BACK = timedelta(minutes=40)
PREVIEW_STEP = timedelta(minutes=5)
#: After that, a notice is only in the inbox.
FRESH = timedelta(minutes=15)


def speak(*, gentle: bool = True) -> None:
    """Without `gentle`, it looks only at the minds that have just been at work, which is cheap to do often."""
    now = timezone.now()
    _close_episodes(now)
    minds = Mind.objects.listed().filter(role=Mind.Role.AGENT, paused=False).order_by("pk")
    if not gentle:
        minds = minds.filter(pk__in=Session.objects.filter(last_at__gt=now - LOOKING_BACK).values("mind"))
    for mind in minds:
        _speak_for(mind, now, gentle=gentle)


def _speak_for(mind: Mind, now: datetime, *, gentle: bool) -> None:
    moment = Moment(replay.state_at(mind, now), mind.zone)
    if not gentle and not moment.state.red_checks and not mind.sessions.filter(stuck_until__gt=now).exists():
        return
    work = Work.of(mind, now - LOOKING_BACK, now, only_live=True)

    def choose(config: NoticeSettings) -> Notice | None:
        notice = Occasion(mind, moment, work, recent_notices(now)).choose(config, gentle=gentle)
        return None if notice is None or config.muted_minds.contains(mind) else notice

    if choose(NoticeSettings.load()) is None:
        return
    with transaction.atomic():
        if notice := choose(NoticeSettings.locked()):  # another machine may have been quicker
            notice.save()
            if not moment.late:
                queue_deliveries(notice)


def _close_episodes(now: datetime) -> None:
    for notice in Notice.objects.filter(kind=Notice.Kind.STUCK, over=False):
        sessions = Session.objects.filter(mind=notice.mind_id, key=notice.session)
        episodes = [episode for session in sessions for episode in session.work.stuck.episodes_by(now.timestamp())]
        if not any(episode.until is None and subject_of(episode) == notice.subject for episode in episodes):
            text = _("%(notice)s That has since ended.") % {"notice": notice.text}
            Notice.objects.filter(pk=notice.pk, over=False).update(over=True, text=text)


def would_have_said(mind: Mind, config: NoticeSettings) -> list[Notice]:
    """Over its last week, had it been the only mind and each notice been read. Nothing is stored."""
    now = timezone.now()
    start = now - timedelta(weeks=1)
    work = Work.of(mind, start, now, only_live=False)
    times = [start + PREVIEW_STEP * step for step in range(1, (now - start) // PREVIEW_STEP + 1)]
    said: list[Notice] = []
    for step, state in enumerate(replay.states_at(mind, times)):
        if notice := Occasion(mind, Moment(state, mind.zone), work, said).choose(config, gentle=step % 6 == 0):
            notice.read = True
            said.append(notice)
    return said


def fresh_notices() -> QuerySet[Notice]:
    return Notice.objects.filter(at__gt=timezone.now() - FRESH, read=False, over=False)


def claim_for_terminal() -> list[str]:
    """Each is shown by one hook, in whichever session the person is at."""
    untold = fresh_notices().filter(told=False)
    return [notice.text for notice in untold if untold.filter(pk=notice.pk).update(told=True)]
