"""What a mind has to say at one moment. The tick and the preview both ask here, and nothing here stores anything."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from django.utils.translation import gettext as _

from dsh_web.core.redaction import redact
from dsh_web.core.text import clip
from senses.basics.checks import red_words
from senses.engine.moment import Moment
from senses.engine.state import CHECK_LOOP, DAY
from senses.engine.stimuli import CALLS, TURN_ENDS
from senses.engine.stimuli import Kind as StimulusKind
from senses.engine.stuck import THRESHOLDS, Episode, Rule
from senses.models import Mind, Stimulus
from senses.notices.models import Notice, NoticeSettings
from senses.wording.vocabulary import listing
from senses.wording.work import episode_fact, span

Kind = Notice.Kind

FURTHER_FAILURES = 3
LEFT_RED_SECONDS = 600
HEAVY_LOOP = 0.5
WEEK = 7 * DAY
#: An urgent notice that could not be made within this time is no longer news.
NEWS_SECONDS = 900


@dataclass(frozen=True)
class Work:
    """What has happened in a mind over some time."""

    episodes: list[tuple[str, Episode]]
    turn_ends: list[tuple[str, float]]
    #: When the person wrote, to any workspace.
    messages: list[float]

    @classmethod
    def of(cls, mind: Mind, start: datetime, end: datetime, *, only_live: bool) -> "Work":
        stimuli = mind.stimuli.filter(at__range=(start, end), retracted=False)
        stimuli = stimuli.filter(live=True) if only_live else stimuli
        episodes = []
        for session in mind.sessions.filter(stuck_until__gt=start):
            for episode in session.work.stuck.episodes_by(end.timestamp()):
                last_call = stimuli.filter(session=session.key, kind__in=CALLS, at=_time(episode.last))
                if episode.rule != Rule.SETBACKS and last_call.exists():  # with setbacks, the person is right there
                    episodes.append((session.key, episode))
        ends = stimuli.filter(kind__in=TURN_ENDS, agent="").order_by("at").values_list("session", "at")
        workspaces = Mind.objects.filter(role=Mind.Role.AGENT)
        written = Stimulus.objects.filter(mind__in=workspaces, kind=StimulusKind.MESSAGE).order_by("-at")
        times = [*written.filter(at__range=(start, end)).values_list("at", flat=True)]
        times += written.filter(at__lt=start).values_list("at", flat=True)[:1]
        return cls(episodes, [(session, at.timestamp()) for session, at in ends], [at.timestamp() for at in times])


class Occasion:
    """`said` is every mind's notices of the last two weeks."""

    def __init__(self, mind: Mind, moment: Moment, work: Work, said: list[Notice]) -> None:
        self.mind = mind
        self.moment = moment
        self.work = work
        self.said = said
        self.at = moment.state.at

    def choose(self, config: NoticeSettings, *, gentle: bool = True) -> Notice | None:
        finders = {Kind.STUCK: self._stuck, Kind.LEFT_RED: self._left_red}
        if gentle and self.moment.should_speak and not self.moment.late:
            finders |= {Kind.LOOP: self._heavy_loops, Kind.CHECK_IN: self._check_in}
        for kind, find in finders.items():
            if kind not in config.muted_kinds and within_budget(kind, config, self.said, self.at):
                for notice in find():
                    return notice
        return None

    def _backoff(self, kind: str) -> int:
        return backoff(kind, self.said)

    def _own(self, kind: str, since: float = 0) -> list[Notice]:
        mine = (notice for notice in self.said if (notice.mind_id, notice.kind) == (self.mind.pk, kind))
        return [notice for notice in mine if notice.at.timestamp() >= since]

    def _notice(self, kind: str, subject: str, text: str, why: str, session: str = "") -> Notice:
        return Notice(
            mind=self.mind,
            kind=kind,
            subject=subject[:255],
            session=session,
            at=_time(self.at),
            text=redact(text),
            why=why,
        )

    def _stuck(self) -> Iterator[Notice]:
        for session, episode in self.work.episodes:
            further = [at for at in episode.further if at <= self.at]
            lasts = episode.until is None or episode.until > self.at
            if not lasts or len(further) < FURTHER_FAILURES * self._backoff(Kind.STUCK):
                continue
            if episode.last > self.at:  # the preview is looking back
                episode = replace(episode, count=THRESHOLDS[episode.rule] + len(further), last=further[-1])
            told = any(notice.session == session for notice in self._own(Kind.STUCK, episode.since))
            if not told and self.at - episode.last <= NEWS_SECONDS:
                text = _("%(fact)s in %(workspace)s.") % {"fact": episode_fact(episode), "workspace": self.mind}
                why = _("It went on after it had been noticed.")
                yield self._notice(Kind.STUCK, subject_of(episode), text, why, session)

    def _left_red(self) -> Iterator[Notice]:
        state = self.moment.state
        wait = LEFT_RED_SECONDS * self._backoff(Kind.LEFT_RED)
        last_word = state.last_message or 0
        for session, ended in self.work.turn_ends:
            if not wait <= self.at - ended <= wait + NEWS_SECONDS or last_word > ended or session not in state.runs:
                continue
            # Only checks that this turn ran, and that nothing has run since.
            labels = sorted(
                each for each in state.runs[session].reds if last_word <= state.red_checks.get(each, -1) <= ended
            )
            red_since = min((state.loops.get(CHECK_LOOP + each, self.at - DAY) for each in labels), default=self.at)
            subject = " ".join(labels)
            told = any(notice.subject == subject for notice in self._own(Kind.LEFT_RED, red_since))
            was_stuck = any(notice.session == session for notice in self._own(Kind.STUCK, last_word))
            if labels and not told and not was_stuck:
                details = {"workspace": self.mind, "checks": listing([red_words(label) for label in labels])}
                text = _("The agent has stopped in %(workspace)s, and %(checks)s.") % details
                why = _("Nobody had written for %(span)s since.") % {"span": span((self.at - ended) / 60)}
                yield self._notice(Kind.LEFT_RED, subject, text, why, session)

    def _heavy_loops(self) -> Iterator[Notice]:
        told = {notice.subject for notice in self._own(Kind.LOOP, self.at - WEEK * self._backoff(Kind.LOOP))}
        for key, weight in self.moment.loop_weights.items():
            if weight < HEAVY_LOOP or key in told or key.startswith(CHECK_LOOP):
                continue
            for title in self.mind.loops.filter(key=key).values_list("title", flat=True):
                age = span((self.at - self.moment.state.loops[key]) / 60)
                details = {"title": clip(redact(title), 80), "workspace": self.mind, "span": age}
                text = _("“%(title)s” has been open for %(span)s in %(workspace)s.") % details
                yield self._notice(Kind.LOOP, key, text, _("An open loop is mentioned at most once a week."))

    def _check_in(self) -> Iterator[Notice]:
        """Only the workspace that was last written to does this, so that a dormant one stays quiet."""
        last_word = max((at for at in self.work.messages if at <= self.at), default=None)
        if last_word is None or last_word != self.moment.state.last_message:
            return
        away = self.at - last_word
        # Past the time for which notices are remembered here, it could not tell whether it had spoken.
        due = DAY * self._backoff(Kind.CHECK_IN) <= away < 2 * WEEK
        if due and self.moment.need_label("connection") == "low" and not self._own(Kind.CHECK_IN, last_word):
            details = {"workspace": self.mind, "span": span(away / 60), "count": len(self.moment.loop_weights)}
            if details["count"]:
                text = _("It has been quiet in %(workspace)s for %(span)s. Open loops: %(count)d.") % details
            else:
                text = _("It has been quiet in %(workspace)s for %(span)s, and nothing is left open.") % details
            yield self._notice(Kind.CHECK_IN, "", text, _("This is said once, until you write again."))


def backoff(kind: str, said: list[Notice]) -> int:
    """Two unread notices of a kind double its wait."""
    return 2 if sum(notice.kind == kind and not notice.read for notice in said) >= 2 else 1


def within_budget(kind: str, config: NoticeSettings, said: list[Notice], at: float) -> bool:
    """Over all minds."""
    urgent = kind in Notice.URGENT
    ages = [at - notice.at.timestamp() for notice in said if (notice.kind in Notice.URGENT) == urgent]
    today = sum(age < DAY for age in ages)
    if urgent:
        return today < config.urgent_budget
    return today < config.gentle_budget and all(age >= 3600 * config.gentle_hours for age in ages)


def recent_notices(now: datetime) -> list[Notice]:
    return list(Notice.objects.filter(at__gt=now - timedelta(weeks=2)))


def subject_of(episode: Episode) -> str:
    return hashlib.sha256(f"{episode.key}:{episode.since}".encode()).hexdigest()[:32]


def _time(at: float) -> datetime:
    return datetime.fromtimestamp(at, UTC)
