"""The causes of the mood and of each need, in plain words."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext, ngettext_lazy

from senses.basics.catalogue import Sense
from senses.engine.causes import EXPLAINED, FAINTEST, Cause, find_causes, heaviest
from senses.engine.state import Kind
from senses.history import replay
from senses.history.snapshot import Snapshot
from senses.wording.sentences import span
from senses.wording.vocabulary import say
from senses.wording.work import CUES, cue_words

SHOWN = 3
#: The headline names a second reason if it weighs this much beside the first.
WORTH_NAMING = 0.2
NAMES = {
    "message": ngettext_lazy("%(count)d message", "%(count)d messages", "count"),
    "praise": ngettext_lazy("%(count)d word of praise", "%(count)d words of praise", "count"),
    "rebuke": ngettext_lazy("%(count)d rebuke", "%(count)d rebukes", "count"),
    "confirmed": ngettext_lazy("%(count)d confirmation", "%(count)d confirmations", "count"),
    "setback": ngettext_lazy("%(count)d setback", "%(count)d setbacks", "count"),
    "trouble": ngettext_lazy("%(count)d report of trouble", "%(count)d reports of trouble", "count"),
    "red_check": ngettext_lazy("%(count)d red check", "%(count)d red checks", "count"),
    "green_check": ngettext_lazy("%(count)d check that went green", "%(count)d checks that went green", "count"),
    "turn_red": ngettext_lazy("%(count)d turn that left a check red", "%(count)d turns that left a check red", "count"),
    "tool_ok": ngettext_lazy("%(count)d command that worked", "%(count)d commands that worked", "count"),
    "tool_failed": ngettext_lazy("%(count)d failed command", "%(count)d failed commands", "count"),
    "turn_done": ngettext_lazy("%(count)d finished turn", "%(count)d finished turns", "count"),
    "turn_stopped": ngettext_lazy("%(count)d stopped turn", "%(count)d stopped turns", "count"),
    "turn_failed": ngettext_lazy("%(count)d failed turn", "%(count)d failed turns", "count"),
    "loop_opened": ngettext_lazy("%(count)d opened loop", "%(count)d opened loops", "count"),
    "loop_resolved": ngettext_lazy("%(count)d resolved loop", "%(count)d resolved loops", "count"),
    "loop_reopened": ngettext_lazy("%(count)d reopened loop", "%(count)d reopened loops", "count"),
}
UNCOUNTED = {
    "activity": gettext_lazy("work in the workspace"),
    "temperament": gettext_lazy("a change of temperament"),
    "relief": gettext_lazy("a command that worked at last"),
}


@dataclass(frozen=True)
class Reason:
    text: str
    effect: float
    #: The stimuli behind it, if they can be taken back.
    ids: tuple[int, ...] = ()


def name_of(cause: str, count: int = 1) -> str:
    return str(UNCOUNTED[cause]) if cause in UNCOUNTED else NAMES[cause] % {"count": count}


def reasons(sight: Snapshot, hours: int = 24) -> dict[str, list[Reason]]:
    """For valence and each need, heaviest first."""
    moment = sight.moment
    at = datetime.fromtimestamp(moment.state.at, UTC)
    state, _entry, stimuli = replay.resume(sight.mind, at - timedelta(hours=hours), at)
    causes = find_causes(state, stimuli, moment.state.at)
    found = {
        value: [_reason(cause, value, moment.state.at) for cause in heaviest(causes, value)] for value in EXPLAINED
    }
    drag = moment.saturations["resolution"] - moment.state.values["resolution"]
    loops = len(moment.loop_weights)
    if drag <= -FAINTEST:
        found["resolution"].insert(0, Reason(ngettext("%d open loop", "%d open loops", loops) % loops, drag))
    return found


def summary(sight: Snapshot, of_mood: list[Reason]) -> str:
    """How it is, why, and what lingers."""
    if Sense.AFFECT_CORE in sight.disabled:
        return _("Its mood is switched off.")
    feeling = sight.moment.strong_residue
    if not feeling or Sense.RESIDUE_TRACE in sight.disabled:
        return _mood_and_cause(sight, of_mood)
    details = {"mood": _mood_and_cause(sight, of_mood), "feeling": say("residue", feeling)}
    return _("%(mood)s Some %(feeling)s lingers.") % details


def _mood_and_cause(sight: Snapshot, of_mood: list[Reason]) -> str:
    moment = sight.moment
    details = {"mood": say("label", moment.words["label"]), "span": span(moment.idle)}
    lean = moment.state.values["valence"] - moment.state.rest("valence")
    because = [reason for reason in of_mood if reason.effect * lean > 0 and abs(reason.effect) > 0.02]
    if because:
        text = because[0].text
        if len(because) > 1 and because[1].effect / because[0].effect >= WORTH_NAMING:
            text = _("%(first)s; %(second)s") % {"first": text, "second": because[1].text}
        return _("Feeling %(mood)s: %(because)s.") % (details | {"because": text})
    if moment.idle >= 30:
        return _("Feeling %(mood)s: it has been quiet for %(span)s.") % details
    return _("Feeling %(mood)s: nothing has stirred it much.") % details


def _what(cause: Cause) -> str:
    count = len(cause.ids)
    details = {"check": cause.subject, "count": count}
    if cause.name == "red_check":
        return ngettext("%(check)s failed %(count)d time", "%(check)s failed %(count)d times", count) % details
    if cause.name == "green_check":
        return _("%(check)s went green") % details
    if cause.subject not in CUES or cause.subject == "corrected":
        return name_of(cause.name, count)
    if count == 1:
        return cue_words(cause.subject)
    return _("%(said)s (%(all)s)") % {"said": cue_words(cause.subject), "all": name_of(cause.name, count)}


def _reason(cause: Cause, value: str, at: float) -> Reason:
    details = {"what": _what(cause), "span": span((at - cause.last) / 60)}
    text = _("%(what)s, just now") if at - cause.last < 60 else _("%(what)s, %(span)s ago")
    retractable = cause.name != Kind.LOOP_RESOLVED and len(cause.ids) <= 100
    return Reason(text % details, cause.effects[value], tuple(cause.ids) if retractable else ())
