"""A temperament as YAML, with each constant explained."""

import logging
import re
from collections.abc import Iterator
from typing import Any

import pydantic
import yaml
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic_core import ErrorDetails

from dsh_web.core.documents import load_yaml
from dsh_web.core.errors import Problem, explain
from senses.engine.temperament import DEFAULT, Temperament

logger = logging.getLogger(__name__)

LONGEST = 100_000
#: By section, or by section and key. Where a section's rows are all alike, its own text explains their columns.
EXPLANATIONS = {
    "sensitivity": _("Multiplies every pull but a message's, and the gains of resolution. 0 to 10."),
    "values": _(
        "Each value begins at start, and relaxes towards base + rate × (activity − pivot) × tau. tau is in minutes."
    ),
    "pulls": _(
        "A stimulus moves the mood this share of the way to a point. relief is a success after a run of failures."
    ),
    "gains.message_connection": _("What a message adds to connection."),
    "gains.message_stimulation": _("What a message adds to stimulation."),
    "gains.turn_resolution": _("What a finished turn adds to resolution."),
    "gains.confirmed_resolution": _("What a confirmation adds to resolution."),
    "gains.loop_resolution": _("What resolving a loop adds to resolution, times the loop's weight."),
    "failures.relief_after": _("After this many failures in a row, a success is a relief."),
    "failures.heaviest": _("A failure weighs as much as its place in the run, up to this."),
    "failures.heaviest_setback": _("A setback weighs as much as its place in the run, up to this."),
    "pulse.full_changes": _("This many file changes in half an hour are full activity."),
    "pulse.refill_from": _("Needs refill only from this activity up."),
    "residue.full_shock": _("A move of the mood this large is a shock of 1."),
    "residue": _("A shock leaves a light, medium or heavy trace from each *_from up, which fades in *_tau minutes."),
    "residue.kept": _("How many traces are kept."),
    "loops.first_weight": _("What a loop weighs when it is opened."),
    "loops.daily_weight": _("What it gains each day, up to 1."),
    "loops.full_burden": _("Open loops that weigh this much together are a full burden."),
    "loops.drag": _("The share of resolution that a full burden takes away."),
    "loops.automatic": _("Whether a check that a turn leaves red opens a loop."),
    "day": _("The hour at which each part of the day begins. Night counts as late."),
    "levels.need_full": _("A need is full from this saturation."),
    "levels.need_ok": _("A need is ok from this saturation, and low below it."),
    "levels.body_visible": _("From this intensity the body shows, even if it has not changed."),
    "levels.face_visible": _("From this intensity the face shows, even if it has not changed."),
    "mask": _(
        "The score is max(0, −valence) × (base + dominance × the mood's dominance). Each mask starts at a score, "
        "adds to initiative and multiplies warmth."
    ),
    "formulas": _(
        "Weighted sums, kept between 0 and 1. joy is max(0, valence), and feeling is valence without its sign. "
        "stirred is how far the mood is from where it starts."
    ),
    "words": _("For each word, the first row that holds wins. Rows can change, but there are no other words."),
    "confidence": _("How sure each of the silence gate's seven rules is."),
}
#: By the kind of pydantic's error.
FAULTS = {
    "extra_forbidden": _("There is no such constant."),
    "missing": _("This is needed."),
    "float": _("It should be a number."),
    "finite_number": _("It should be a number."),
    "int": _("It should be a whole number."),
    "bool": _("It should be true or false."),
    "greater_than": _("It should be greater than %(gt)s."),
    "greater_than_equal": _("It should be greater than or equal to %(ge)s."),
    "less_than": _("It should be less than %(lt)s."),
    "less_than_equal": _("It should be less than or equal to %(le)s."),
}
#: The engine knows nothing of languages, so its own complaints are recognised here.
RULE_FAULTS = {
    "“(?P<text>.*)” is not a condition.*": _("“%(text)s” is not a condition such as “arousal >= .5”"),
    "the last row.*": _("the last row must be a word with no condition"),
    "“(?P<text>.*)” is not one of (?P<words>.*)": _("“%(text)s” is not one of %(words)s"),
    "“(?P<text>.*)” is not known here; use (?P<words>.*)": _("“%(text)s” is not known here; use %(words)s"),
    "start and base.*": _("start and base must lie between 0 and 1"),
    "morning, .*": _("morning, afternoon, evening and night must come in that order"),
}


def to_yaml(temperament: Temperament) -> str:
    return "\n".join(_lines(temperament.model_dump(mode="json"))).lstrip() + "\n"


def text_of(temperament: Temperament, source: str) -> str:
    """What the user wrote, with their comments, for as long as it still gives these constants."""
    try:
        if source and from_yaml(source) == temperament:
            return source
    except Problem as problem:
        logger.info("A temperament's saved text is no longer valid, so it is written anew: %s", problem)
    return to_yaml(temperament)


def _lines(sections: dict[str, Any]) -> Iterator[str]:
    for name, section in sections.items():
        yield ""
        if name in EXPLANATIONS:
            yield f"# {EXPLANATIONS[name]}"
        if not isinstance(section, dict):
            yield f"{name}: {section}"
            continue
        yield f"{name}:"
        for key, value in section.items():
            comment = f"  # {EXPLANATIONS[f'{name}.{key}']}" if f"{name}.{key}" in EXPLANATIONS else ""
            text = yaml.safe_dump(
                {key: value}, default_flow_style=None if isinstance(value, dict) else False, sort_keys=False, width=200
            )
            yield from (f"  {line}{comment}" for line in text.splitlines())


def from_yaml(text: str) -> Temperament:
    """What the text leaves out is as in `default`."""
    if len(text) > LONGEST:
        raise Problem(gettext("A temperament is limited to 100,000 characters."))
    constants = load_yaml(text)
    if not isinstance(constants, dict):
        raise Problem(gettext("Write constants as YAML keys and values, such as “sensitivity: 1.5”."))
    try:
        return DEFAULT.changed(constants)
    except pydantic.ValidationError as error:
        raise Problem(explain(map(_translated, error.errors()))) from None


def _translated(error: ErrorDetails) -> dict[str, Any]:
    if error["type"] == "value_error":
        said = error["msg"].removeprefix("Value error, ")
        for pattern, words in RULE_FAULTS.items():
            if match := re.fullmatch(pattern, said, re.DOTALL):
                return {"loc": error["loc"], "msg": str(words) % match.groupdict()}
    kind = error["type"].removesuffix("_parsing").removesuffix("_type")
    words = FAULTS.get(kind, _("This value does not fit here."))
    return {"loc": error["loc"], "msg": str(words) % error.get("ctx", {})}
