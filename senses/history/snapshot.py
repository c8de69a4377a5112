"""A look at a mind: its moment, with what the readings need besides. Each part is fetched only if it is asked for."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from functools import cached_property

from django.utils import timezone

from senses.basics.checks import red_words
from senses.engine.expression import BODY_WORDS, FACE_WORDS
from senses.engine.moment import Moment
from senses.engine.recent import History, LastDay
from senses.engine.state import CHECK_LOOP, Kind
from senses.engine.stuck import Episode
from senses.history import replay
from senses.history.sessions import lasting_episodes
from senses.models import Mind, OpenLoop, Room

LOOPS_SHOWN = 20
PARTS = {"body": BODY_WORDS, "face": FACE_WORDS}


class Snapshot:
    def __init__(self, mind: Mind, moment: Moment, disabled: Collection[str] = ()) -> None:
        self.mind = mind
        self.moment = moment
        self.disabled = disabled

    @cached_property
    def room(self) -> Room:
        return Room.objects.filter(mind_id=self.mind.pk).first() or Room()

    @cached_property
    def last_day(self) -> LastDay:
        at = self.moment.clock.astimezone(UTC)
        stimuli = replay.counted(self.mind).filter(
            kind__in=[Kind.ACTIVITY, Kind.MESSAGE], at__gt=at - timedelta(hours=24, minutes=30), at__lte=at
        )
        return History(replay.levels_in_order(stimuli)).last_day(self.moment.state)

    @cached_property
    def loops(self) -> list[OpenLoop]:
        return self.heaviest_loops(LOOPS_SHOWN)

    def heaviest_loops(self, count: int) -> list[OpenLoop]:
        """Of those that were open at that time."""
        keys = list(self.moment.loop_weights)[:count]
        saved = [key for key in keys if not key.startswith(CHECK_LOOP)]
        rows = OpenLoop.objects.filter(mind_id=self.mind.pk, key__in=saved) if saved else []
        found = {loop.key: loop for loop in rows}
        found |= {key: self.check_loop(key) for key in keys if key.startswith(CHECK_LOOP)}
        return [found[key] for key in keys if key in found]

    def check_loop(self, key: str) -> OpenLoop:
        opened = datetime.fromtimestamp(self.moment.state.loops[key], UTC)
        return OpenLoop(mind_id=self.mind.pk, key=key, title=red_words(key.removeprefix(CHECK_LOOP)), created_at=opened)

    @cached_property
    def episodes(self) -> list[Episode]:
        """Those that lasted at that time, newest first."""
        return lasting_episodes(self.mind, self.moment.state.at)

    def pose(self, part: str) -> str:
        return " ".join(self.moment.words[name] for name in PARTS[part])

    def changed(self, part: str) -> bool:
        return self.pose(part) != str(getattr(self.mind, f"shown_{part}"))

    def mark_shown(self, *parts: str) -> None:
        """Remember what the agent has been told of its body and face: all that a read ever stores."""
        if marks := {f"shown_{part}": self.pose(part) for part in parts if self.changed(part)}:
            Mind.objects.filter(pk=self.mind.pk).update(**marks)


def look(mind: Mind, at: datetime | None = None, disabled: Collection[str] = ()) -> Snapshot:
    return Snapshot(mind, Moment(replay.state_at(mind, at or timezone.now()), mind.zone), disabled)
