"""The example week: a made-up mind with a diary. It has no workspace, calls no model and touches no file."""

from datetime import UTC, datetime, timedelta
from itertools import cycle, groupby

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from senses.engine import state as engine
from senses.engine.state import Kind
from senses.history.log import record
from senses.history.minds import save_mind
from senses.history.scenarios import Story
from senses.history.settling import settle_mind
from senses.models import Mind, OpenLoop, Stimulus
from senses.workspace.watching import free_slug
from voice.models import Entry, Source

SEED = 11
HARNESSES = ("dsh", "claude-code", "codex")


@transaction.atomic
def remove_example() -> None:
    Entry.objects.filter(source=Source.EXAMPLE).delete()
    Mind.objects.filter(role=Mind.Role.EXAMPLE).delete()


@transaction.atomic
def make_example() -> Mind:
    remove_example()
    now = timezone.localtime()
    begins = (now - timedelta(days=7)).replace(hour=0, minute=0, second=0, microsecond=0)
    story = Story(begins.timestamp(), SEED)
    story.days(8)
    # Whatever the hour, it has just been stuck and then had a good session, so that there is something to see.
    finale = Story(0, SEED)
    finale.session = "circles"
    finale.going_in_circles()
    finale.at += 3600
    finale.session = "good"
    finale.good_session()
    shift = now.timestamp() - 240 - finale.at
    told = [each for each in story.stimuli if each.at < shift - 600]
    told += [each._replace(at=each.at + shift) for each in finale.stimuli]
    mind = save_mind(Mind(slug=free_slug("example"), role=Mind.Role.EXAMPLE, created_at=begins))
    _add_stimuli(mind, told)
    _add_loops(mind, told)
    _add_diary(mind, told)
    settle_mind(mind)
    return mind


def _time(stimulus: engine.Stimulus) -> datetime:
    return datetime.fromtimestamp(stimulus.at, UTC)


def _add_stimuli(mind: Mind, told: list[engine.Stimulus]) -> None:
    stimuli = [
        Stimulus(
            event_id=f"example:{number}",
            at=_time(each),
            kind=each.kind,
            detail=each.detail,
            level=each.level,
            session=each.session,
            cues=" ".join(each.cues),
            call=each.call and each.call._asdict(),
        )
        for number, each in enumerate(told)
    ]
    sessions = groupby(sorted(stimuli, key=lambda stimulus: stimulus.session), lambda stimulus: stimulus.session)
    for (_session, within), harness in zip(sessions, cycle(HARNESSES)):
        record(mind, list(within), harness=harness, past=True)


def _add_loops(mind: Mind, told: list[engine.Stimulus]) -> None:
    titles = [_("The flaky upload test"), _("Why the cache misses on Mondays"), _("Rename the config module")]
    resolved = {each.detail: _time(each) for each in told if each.kind == Kind.LOOP_RESOLVED}
    opened = [each for each in told if each.kind == Kind.LOOP_OPENED]
    OpenLoop.objects.bulk_create(
        OpenLoop(mind=mind, key=each.detail, title=title, created_at=_time(each), resolved_at=resolved.get(each.detail))
        for each, title in zip(opened, cycle(titles))
    )


def _add_diary(mind: Mind, told: list[engine.Stimulus]) -> None:
    lines = {
        "praise": cycle(
            [
                (_("Oh good, that was the right call."), _("They like the smaller fix, so I will keep to that style.")),
                (_("That came together nicely."), _("All the tests pass, and the diff is shorter than I feared.")),
            ]
        ),
        "rebuke": cycle(
            [(_("Fair. I did misread that."), _("I changed the wrong file, and they are right to say so."))]
        ),
        "setback": cycle(
            [
                (
                    _("Red again. What am I missing?"),
                    _("The same assertion fails, so my theory about the timeout is wrong."),
                ),
                (
                    _("I keep going round in circles."),
                    _("This is the third patch that only moves the error elsewhere."),
                ),
            ]
        ),
        "confirmed": cycle([(_("So that was it. Finally."), _("It was the time zone all along."))]),
    }
    Entry.objects.bulk_create(
        Entry(
            event_id=f"example:{mind.pk}:{number}",
            mind=mind,
            source=Source.EXAMPLE,
            at=_time(each) + timedelta(seconds=1),
            day=timezone.localdate(_time(each)),
            session=each.session,
            line=line,
            raw=raw,
            state=Entry.State.REWRITTEN,
            mirrored=False,
        )
        for number, each in enumerate(told)
        if (occasion := each.detail if each.kind == Kind.MESSAGE else each.kind) in lines
        for line, raw in [next(lines[occasion])]
    )
