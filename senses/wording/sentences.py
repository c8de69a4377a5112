"""One sentence for each sense."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from dsh_web.core.text import clip
from senses.engine.expression import BODY_WORDS
from senses.engine.moment import Moment
from senses.engine.temperament import NEEDS
from senses.history.snapshot import Snapshot
from senses.wording.vocabulary import listing, say
from senses.wording.work import span as span


def body_tell(moment: Moment) -> str:
    return listing([say(name, moment.words[name]) for name in BODY_WORDS])


def face_tell(moment: Moment) -> str:
    names = ["expression", "eyes", "brows", "mouth"] + ["leak"] * (moment.words["leak"] != "none")
    return listing([say(name, moment.words[name]) for name in names])


def need_hint(moment: Moment, need: str) -> str:
    return say(need, moment.need_label(need))


def _sentence(phrase: str) -> str:
    return _("%(phrase)s.") % {"phrase": phrase[:1].upper() + phrase[1:]}


def workspace_pulse(sight: Snapshot) -> str:
    activity = sight.moment.state.activity
    if activity >= 0.7:
        return _("The workspace is busy.")
    if activity > 0:
        return _("Files are changing.")
    return _("The workspace has been quiet for %(span)s.") % {"span": span(sight.moment.quiet)}


def time_sense(sight: Snapshot) -> str:
    moment = sight.moment
    details = {"time": f"{moment.clock:%H:%M}", "phase": say("day_phase", moment.day_phase), "span": span(moment.idle)}
    if moment.last_interaction is None:
        return _("%(time)s, %(phase)s. Nobody has been here yet.") % details
    return _("%(time)s, %(phase)s. Someone was here %(span)s ago.") % details


def affect_core(sight: Snapshot) -> str:
    return _("Feeling %(mood)s.") % {"mood": say("label", sight.moment.words["label"])}


def need_tension(sight: Snapshot) -> str:
    return _sentence(listing([need_hint(sight.moment, need) for need in NEEDS]))


def expression_bias(sight: Snapshot) -> str:
    words = sight.moment.words
    tones = {"tone": say("tone", words["tone"]), "under": say("tone", words["underlying_tone"])}
    if words["tone"] == words["underlying_tone"]:
        return _("Its tone is %(tone)s.") % tones
    return _("Its tone is %(tone)s, but %(under)s underneath.") % tones


def silence_gate(sight: Snapshot) -> str:
    return say("gate", sight.moment.words["gate"])


def residue_trace(sight: Snapshot) -> str:
    moment = sight.moment
    if not moment.traces:
        return _("Nothing lingers.")
    age = span((moment.state.at - moment.traces[0].at) / 60)
    return _("Some %(feeling)s lingers, from %(span)s ago.") % {"feeling": say("residue", moment.residue), "span": age}


def unresolved_weight(sight: Snapshot) -> str:
    if not sight.loops:
        return _("Nothing is left open.")
    count = len(sight.moment.loop_weights)
    sentence = ngettext(
        "%(count)d loop is open: “%(title)s”.", "%(count)d loops are open, above all “%(title)s”.", count
    )
    return sentence % {"count": count, "title": clip(sight.loops[0].title, 80)}


def body(sight: Snapshot) -> str:
    return _sentence(body_tell(sight.moment))


def face(sight: Snapshot) -> str:
    return _sentence(face_tell(sight.moment))


SENTENCES = {
    sense.__name__: sense
    for sense in (
        *(workspace_pulse, time_sense, affect_core, need_tension, expression_bias),
        *(silence_gate, residue_trace, unresolved_weight, body, face),
    )
}
