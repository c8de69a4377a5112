"""The context note: a few lines of background that the agent gets with each turn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from dsh_web.core.text import clip_bytes
from senses.basics.catalogue import Sense
from senses.basics.checks import red_words
from senses.history.snapshot import Snapshot, look
from senses.models import Mind, SenseSettings
from senses.wording import sentences
from senses.wording.vocabulary import listing, say
from senses.wording.work import NUDGE_BYTES, episode_fact

NOTE_BYTES = 400
SHORTEST_TITLE = 24
LONGEST_TITLE = 60
MOST_CHECKS = 2

#: Gives a nudge's text in at most so many bytes.
Nudge = Callable[[int], str]


@dataclass(frozen=True)
class Note:
    text: str
    #: Which of body and face it tells of.
    shows: tuple[str, ...] = ()


class Lines:
    """A note that is being filled. `tail` comes last, but has its room from the start."""

    def __init__(self, *first: str) -> None:
        self.lines = [line for line in first if line]
        self.tail = ""

    def __str__(self) -> str:
        return "\n".join([*self.lines, self.tail] if self.tail else self.lines)

    @property
    def room(self) -> int:
        """The bytes that one more line may have."""
        text = str(self)
        return NOTE_BYTES - len(text.encode()) - bool(text)

    def add(self, line: str) -> bool:
        """Whether it fitted."""
        fits = bool(line) and len(line.encode()) <= self.room
        if fits:
            self.lines.append(line)
        return fits


def compose(sight: Snapshot, extra: Sequence[str] = (), *, mood: bool = True, nudge: Nudge | None = None) -> Note:
    """`extra` lines come from the apps above. What does not fit is left for a later turn."""
    heading = _("[Background, not an order: it may colour your tone. Never recite it. Stay civil and answer.]")
    note = Lines(heading, _feeling(sight)) if mood else Lines()
    if nudge:
        note.add(nudge(min(NUDGE_BYTES, note.room)))
    if note.room >= SHORTEST_TITLE:
        note.tail = clip_bytes("\n".join(extra), note.room)
    if not mood:
        return Note(str(note))
    if sight.episodes and not nudge:
        note.add(_("Stuck: %(fact)s") % {"fact": episode_fact(sight.episodes[0])})
    if Sense.UNRESOLVED_WEIGHT not in sight.disabled:
        _add_what_is_open(note, sight)
    shows = []
    for part, line in (("body", _body(sight)), ("face", _face(sight))):
        if part not in sight.disabled and sight.changed(part) and note.add(line):
            shows.append(part)
    return Note(str(note), tuple(shows))


def give_note(mind: Mind, config: SenseSettings, extra: Sequence[str] = (), nudge: Nudge | None = None) -> str:
    snapshot = look(mind, disabled=config.disabled)
    note = compose(snapshot, extra, mood=config.mood_in_note, nudge=nudge)
    snapshot.mark_shown(*note.shows)
    return note.text


def _add_what_is_open(note: Lines, sight: Snapshot) -> None:
    red = sight.moment.red_checks
    if red:
        note.add(listing([red_words(label) for label in red[:MOST_CHECKS]]) + ("…" if red[MOST_CHECKS:] else ""))
    frame = _("Open: “%(title)s”")
    size = min(LONGEST_TITLE, note.room - len((frame % {"title": ""}).encode()))
    heaviest = next((loop for loop in sight.loops if not loop.automatic), None)
    if heaviest and size >= SHORTEST_TITLE:
        note.add(frame % {"title": clip_bytes(heaviest.title, size)})


def _feeling(sight: Snapshot) -> str:
    moment = sight.moment
    parts = {
        Sense.EXPRESSION_BIAS: _("tone %(tone)s") % {"tone": say("tone", moment.words["tone"])},
        Sense.AFFECT_CORE: _("mood %(mood)s") % {"mood": say("label", moment.words["label"])},
        Sense.NEED_TENSION: _("strongest need %(need)s") % {"need": say("value", moment.strongest_need)},
    }
    if feeling := moment.strong_residue:
        parts[Sense.RESIDUE_TRACE] = _("%(feeling)s lingers") % {"feeling": say("residue", feeling)}
    said = listing([text for sense, text in parts.items() if sense not in sight.disabled])
    return said and _("You: %(state)s") % {"state": said}


def _body(sight: Snapshot) -> str:
    return _("Body: %(tell)s") % {"tell": sentences.body_tell(sight.moment)}


def _face(sight: Snapshot) -> str:
    return _("Face: %(tell)s") % {"tell": sentences.face_tell(sight.moment)}
