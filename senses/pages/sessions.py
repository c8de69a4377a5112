"""A mind's Sessions page: one row for each."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from dsh_web.core.pages import Request, pager
from senses.engine.moment import Moment
from senses.engine.stuck import Episode
from senses.engine.work import Work
from senses.history import replay
from senses.models import Session
from senses.pages.charts import Axis
from senses.workspace.watching import Directory

PAGE = 20
POINTS = 40
#: A session that was taken up again over days is drawn from the hourly checkpoints.
LONG = timedelta(hours=12)


@dataclass(frozen=True)
class Row:
    session: Session
    work: Work
    episodes: list[Episode]
    #: The mind all through the session, and its valence as a line.
    moments: list[Moment]
    path: str

    @property
    def checks(self) -> list[tuple[str, str]]:
        return sorted(self.work.checks.items())

    @property
    def minutes(self) -> float:
        return (self.session.last_at - self.session.started_at) / timedelta(minutes=1)

    @property
    def lowest(self) -> Moment:
        return min(self.moments, key=lambda moment: moment.state.values["valence"])


@require_safe
def index(request: Request, slug: str) -> HttpResponse:
    mind = Directory().named(slug)
    page = Paginator(mind.listed_sessions(), PAGE).get_page(request.GET.get("page"))
    context = {"mind": mind, "rows": [row_of(session) for session in page], **pager(page)}
    with timezone.override(mind.zone):
        return render(request, "senses/sessions.html", context)


def row_of(session: Session) -> Row:
    mind = session.mind
    axis = Axis(session.started_at - timedelta(seconds=1), session.last_at)
    length = axis.end - axis.start
    times = [axis.start + length * number / POINTS for number in range(POINTS)]
    if length > LONG:
        hours = sorted({datetime.fromtimestamp(at.timestamp() // 3600 * 3600, UTC) for at in times[1:]})
        states = [*replay.states_on_the_hour(mind, hours), replay.state_at(mind, axis.end)]
    else:
        states = list(replay.states_at(mind, [*times, axis.end]))
    moments = [Moment(state, mind.zone) for state in states if state.at >= axis.start.timestamp()]
    work = session.work
    episodes = work.stuck.episodes_by(timezone.now().timestamp())
    return Row(session, work, episodes, moments, axis.path(moments, "valence", signed=True))
