"""Each episode of being stuck gets one nudge, however many requests ask for it."""

from collections.abc import Collection

from django.utils import timezone

from senses.engine.stuck import Episode
from senses.history.log import locked
from senses.models import Mind, Session


def claim_nudges(
    mind: Mind, sessions: Collection[str], agent: str | None = None, most: int | None = None
) -> list[tuple[str, Episode]]:
    """The episodes that are owed one, each with its session. With an `agent`, only that subagent's, or "" the main."""
    now = timezone.now()
    stuck = Session.objects.filter(mind_id=mind.pk, key__in=sessions, stuck_until__gt=now)
    if not any(_owed(session, agent, now.timestamp()) for session in stuck):
        return []
    claimed = []
    with locked(mind):
        for session in stuck.all():
            for episode in _owed(session, agent, now.timestamp())[:most]:
                session.nudged[episode.key] = episode.last
                claimed.append((session.key, episode))
            session.save(update_fields=["nudged"])
    return claimed


def _owed(session: Session, agent: str | None, at: float) -> list[Episode]:
    lasting = [episode for episode in session.work.stuck.episodes_by(at) if episode.until is None]
    unheard = [episode for episode in lasting if episode.since > session.nudged.get(episode.key, 0)]
    return [episode for episode in unheard if agent in (None, episode.agent)]
