from collections.abc import Collection
from itertools import groupby
from typing import Any
from zoneinfo import ZoneInfo

from django import template
from django.utils.translation import gettext as _

from senses.basics.catalogue import Sense
from senses.basics.checks import red_words
from senses.engine.expression import BODY_WORDS, FACE_WORDS
from senses.engine.moment import Moment
from senses.engine.state import State
from senses.engine.stimuli import RED
from senses.engine.temperament import DEFAULT
from senses.models import SenseSettings
from senses.pages.sessions import Row
from senses.wording.sentences import body_tell, face_tell, span
from senses.wording.vocabulary import listing, say
from senses.wording.work import KINDS, episode_fact

#: The valence at which a relaxed mouth is straight, and how much more makes its whole smile.
STRAIGHT_MOUTH = -0.13
FULL_SMILE = 0.18

register = template.Library()
register.filter(span)
register.filter(episode_fact)


@register.filter
def mood(moment: Moment) -> str:
    return say("label", moment.words["label"])


@register.filter
def age_at(since: Any, moment: Moment) -> str:
    return span((moment.state.at - since.timestamp()) / 60)


@register.filter
def check_words(label: str, state: str) -> str:
    return red_words(label) if state == RED else _("%(check)s is green") % {"check": label}


@register.filter
def mood_course(row: Row) -> str:
    """Its first mood, its worst and its last."""
    moods = [mood(moment) for moment in (row.moments[0], row.lowest, row.moments[-1])]
    return " → ".join(word for word, _same in groupby(moods))


@register.simple_tag
def heard_kinds() -> list[tuple[str, object]]:
    return list(KINDS.items())


@register.inclusion_tag("senses/portrait.html", takes_context=True, name="portrait")
def portrait_tag(context: Any, moment: Moment, size: str = "large") -> dict[str, str]:
    page = context.render_context.dicts[0]
    if "disabled_senses" not in page:
        page["disabled_senses"] = SenseSettings.load().disabled
    return portrait(moment, size, page["disabled_senses"])


def portrait(moment: Moment, size: str = "large", disabled: Collection[str] = ()) -> dict[str, str]:
    """`size` is large, medium or small. The small one is the head alone. A part that is switched off is drawn plain."""
    plain = Moment(State.begin(DEFAULT, moment.state.at), ZoneInfo("UTC"))
    face = plain if Sense.FACE in disabled else moment
    body = plain if Sense.BODY in disabled else moment
    words = (
        moment.words | {name: face.words[name] for name in FACE_WORDS} | {name: body.words[name] for name in BODY_WORDS}
    )
    tells = {Sense.FACE: face_tell(face), Sense.BODY: body_tell(body)}
    description = listing([tell for sense, tell in tells.items() if sense not in disabled]) or _("Portrait")
    curves = _between_words(plain if Sense.AFFECT_CORE in disabled else face)
    return words | curves | {"size": size, "description": description}


def _between_words(moment: Moment) -> dict[str, str]:
    """A relaxed mouth and relaxed brows cover a wide band of moods, so their curves follow valence."""
    valence = moment.state.values["valence"]
    smile = max(-0.6, min(1.0, (valence - STRAIGHT_MOUTH) / FULL_SMILE))
    if moment.words["label"] in ("tense", "low"):  # whatever a temperament's thresholds are
        smile = min(smile, -0.3)
    depth = 5 * smile
    corners = 99.5 - depth / 2
    worry = max(0.0, -smile) * 5
    if smile > 0:
        mouth = f"M91 {corners:.1f}q4.5 {depth:.1f} 9 {-smile:.1f}q4.5 {depth + smile:.1f} 9 {smile:.1f}"
    else:
        mouth = f"M92 {corners:.1f}q8 {1.5 * depth:.1f} 16 0"
    return {"relaxed_mouth": mouth, "relaxed_brow": f"M76 68.5q5 {-2 + worry / 3:.1f} 10 {-0.5 - worry:.1f}"}
