"""One line of a mind's log, in words."""

from django.utils.translation import gettext as _

from senses.engine.stimuli import GREEN, RED, Call, Kind
from senses.models import Stimulus
from senses.wording.causes import name_of
from senses.wording.vocabulary import listing
from senses.wording.work import KINDS, cue_words


def stimulus_words(stimulus: Stimulus) -> str:
    if stimulus.kind == Kind.MESSAGE and stimulus.detail:
        return _message_words(stimulus)
    call = Call(**stimulus.call or {})
    shown = [
        *(_("%(check)s failed") % {"check": label} for label in call.labels(RED)),
        *(_("%(check)s passed") % {"check": label} for label in call.labels(GREEN)),
    ]
    if shown:
        return listing(shown)
    if call.tool == "edit" and call.name:
        edited = stimulus.kind == Kind.TOOL_OK
        return (_("edited %(file)s") if edited else _("an edit of %(file)s failed")) % {"file": call.name}
    return name_of(stimulus.kind)


def _message_words(message: Stimulus) -> str:
    details = {"kind": KINDS[message.detail], "cues": listing([cue_words(cue) for cue in message.cues.split()[:2]])}
    if message.cues:
        return _("a message, heard as %(kind)s: %(cues)s") % details
    return _("a message, heard as %(kind)s") % details
