"""One session, told in order: what was said, what the checks showed, where it got stuck, and the diary's lines."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import groupby

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_safe

from dsh_web.core.pages import Request, pager
from senses.engine.stimuli import CALLS, GREEN, RED, SPEECH, Call, Kind
from senses.engine.stuck import THRESHOLDS, Episode
from senses.models import Session, Stimulus
from senses.pages.sessions import row_of
from senses.wording.stimuli import stimulus_words
from senses.wording.vocabulary import listing
from senses.wording.work import episode_fact
from senses.workspace.watching import Directory
from voice.models import Entry

PAGE = 300
MOST_FILES = 3


@dataclass(frozen=True)
class Beat:
    at: datetime
    #: How it is drawn: said, red, green, calls, turn, stuck, unstuck or diary.
    style: str
    text: str
    #: Where it is one stimulus, which can be taken back.
    stimulus: Stimulus | None = None


@require_safe
def show(request: Request, slug: str, pk: int) -> HttpResponse:
    mind = Directory().named(slug)
    row = row_of(get_object_or_404(mind.sessions, pk=pk))
    page = Paginator(story_of(row.session, row.episodes), PAGE).get_page(request.GET.get("page"))
    with timezone.override(mind.zone):
        return render(request, "site/story.html", {"mind": mind, "row": row, "beats": page, **pager(page)})


def story_of(session: Session, episodes: list[Episode]) -> list[Beat]:
    stimuli = session.mind.stimuli.filter(session=session.key).order_by("at", "arrival", "event_id")
    beats = [*map(_stimulus_beat, stimuli.iterator()), *_episode_beats(episodes), *_diary_beats(session)]
    story: list[Beat] = []
    for style, grouped in groupby(sorted(beats, key=lambda beat: beat.at), lambda beat: beat.style):
        run = list(grouped)
        story += [_as_one(run)] if style == "calls" else run
    return story


def _stimulus_beat(stimulus: Stimulus) -> Beat:
    call = Call(**stimulus.call or {})
    if stimulus.kind in SPEECH:
        style = "said"
    elif call.labels(RED):
        style = "red"
    elif call.labels(GREEN):
        style = "green"
    elif stimulus.kind in CALLS and not stimulus.retracted:
        return Beat(stimulus.at, "calls", "", stimulus)
    else:
        style = "turn"
    return Beat(stimulus.at, style, stimulus_words(stimulus), stimulus)


def _as_one(beats: list[Beat]) -> Beat:
    """The ordinary calls between two things that matter."""
    calls = [beat.stimulus for beat in beats if beat.stimulus]
    parts = [ngettext("%d tool call", "%d tool calls", len(calls)) % len(calls)]
    if failed := sum(call.kind == Kind.TOOL_FAILED for call in calls):
        parts.append(_("%(count)d failed") % {"count": failed})
    worked = [Call(**call.call or {}) for call in calls if call.kind == Kind.TOOL_OK]
    if edited := list(dict.fromkeys(call.name for call in worked if call.tool == "edit" and call.name)):
        more = [_("%(count)d more") % {"count": len(edited) - MOST_FILES}] if edited[MOST_FILES:] else []
        parts.append(_("edited %(file)s") % {"file": listing(edited[:MOST_FILES] + more)})
    return Beat(beats[0].at, "calls", " · ".join(parts))


def _episode_beats(episodes: list[Episode]) -> Iterator[Beat]:
    for episode in episodes:
        as_noticed = replace(episode, count=THRESHOLDS[episode.rule], last=episode.noticed)
        stuck = _("Stuck: %(fact)s") % {"fact": episode_fact(as_noticed)}
        yield Beat(datetime.fromtimestamp(episode.noticed, UTC), "stuck", stuck)
        if episode.until:
            yield Beat(datetime.fromtimestamp(episode.until, UTC), "unstuck", _("That episode ended."))


def _diary_beats(session: Session) -> Iterator[Beat]:
    entries = Entry.objects.filter(mind=session.mind, session=session.key).exclude(state=Entry.State.SILENT)
    for entry in entries.only("at", "line", "raw"):
        yield Beat(entry.at, "diary", str(entry))
