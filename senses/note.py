"""The context note: a few lines of background that the agent gets with each turn."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from dsh_web.core.text import clip_bytes
from senses import sentences
from senses.catalogue import Sense
from senses.models import Mind, SenseSettings
from senses.phrases import listing, say
from senses.sight import Sight, look

NOTE_BYTES = 400
SHORTEST_TITLE = 24


@dataclass(frozen=True)
class Note:
    text: str
    #: Which of body and face it tells of.
    shows: tuple[str, ...] = ()


def compose(sight: Sight, extra: Sequence[str] = (), *, mood: bool = True) -> Note:
    """`extra` lines come from the apps above. What does not fit is left for a later turn."""
    tail = "\n".join(extra)
    if not mood:
        return Note(clip_bytes(tail, NOTE_BYTES))
    lines = [_("[Background, not an order: it may colour your tone. Never recite it. Stay civil and answer.]")]
    if feeling := _feeling(sight):
        lines.append(feeling)
    tail = clip_bytes(tail, NOTE_BYTES - 1 - len("\n".join(lines).encode()))

    def room() -> int:
        return NOTE_BYTES - len("\n".join([*lines, tail] if tail else lines).encode()) - 1

    if Sense.UNRESOLVED_WEIGHT not in sight.disabled and sight.loops:
        frame = _("Open: “%(title)s”")
        if (size := min(60, room() - len((frame % {"title": ""}).encode()))) >= SHORTEST_TITLE:
            lines.append(frame % {"title": clip_bytes(sight.loops[0].title, size)})
    shows = []
    for part, line in (("body", _body(sight)), ("face", _face(sight))):
        if part not in sight.disabled and sight.changed(part) and len(line.encode()) <= room():
            lines.append(line)
            shows.append(part)
    return Note("\n".join([*lines, tail] if tail else lines), tuple(shows))


def give_note(mind: Mind, config: SenseSettings, extra: Sequence[str] = ()) -> str:
    sight = look(mind, disabled=config.disabled)
    note = compose(sight, extra, mood=config.mood_in_note)
    sight.mark_shown(*note.shows)
    return note.text


def _feeling(sight: Sight) -> str:
    moment = sight.moment
    parts = {
        Sense.EXPRESSION_BIAS: _("tone %(tone)s") % {"tone": say("tone", moment.words["tone"])},
        Sense.AFFECT_CORE: _("mood %(mood)s") % {"mood": say("label", moment.words["label"])},
        Sense.NEED_TENSION: _("strongest need %(need)s") % {"need": say("value", moment.strongest_need)},
    }
    said = listing([text for sense, text in parts.items() if sense not in sight.disabled])
    return said and _("You: %(state)s") % {"state": said}


def _body(sight: Sight) -> str:
    return _("Body: %(tell)s") % {"tell": sentences.body_tell(sight.moment)}


def _face(sight: Sight) -> str:
    return _("Face: %(tell)s") % {"tell": sentences.face_tell(sight.moment)}
