"""Each sense's STATE, in the shape that the API, the tools and the files share."""

import math
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from senses.basics.catalogue import SENSES
from senses.engine.expression import BODY_WORDS, GATE_RULES
from senses.engine.moment import FEELINGS
from senses.engine.state import DAY
from senses.engine.temperament import AFFECT, NEEDS
from senses.history.snapshot import Snapshot
from senses.wording import sentences
from senses.wording.vocabulary import say

RESTING_INITIATIVE = 0.5


class Reading(NamedTuple):
    values: dict[str, Any]
    baseline: dict[str, Any]
    drift: float


def iso(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")


def workspace_pulse(sight: Snapshot) -> Reading:
    activity = sight.moment.state.activity
    day = sight.last_day
    values = {
        "activity_level": activity,
        "quiet_minutes": sight.moment.quiet,
        "recent_changes": sight.room.recent_changes,
        "file_count": sight.room.file_count,
        "truncated": sight.room.truncated,
        "samples": day.samples,
        "sample_span_minutes": day.span_minutes,
        "series": day.series,
    }
    return Reading(values, {"activity_level": 0.0}, activity)


def time_sense(sight: Snapshot) -> Reading:
    moment = sight.moment
    values = {
        "local_time": f"{moment.clock:%H:%M}",
        "local_hour": moment.clock.hour,
        "local_minute": moment.clock.minute,
        "day_phase": moment.day_phase,
        "is_late_night": moment.late,
        "elapsed_since_last_interaction": moment.idle,
        "last_activity_at": iso(moment.last_interaction or moment.state.began),
        "timezone": str(moment.zone),
    }
    hours_from_nine = abs((moment.clock.hour - 9 + 12) % 24 - 12)
    return Reading(values, {"local_hour": 9, "day_phase": "morning"}, hours_from_nine / 12)


def affect_core(sight: Snapshot) -> Reading:
    state = sight.moment.state
    values = {name: state.values[name] for name in AFFECT}
    baseline = {name: getattr(state.temperament.values, name).base for name in AFFECT}
    distance = math.dist(values.values(), baseline.values())
    return Reading(values | {"label": sight.moment.words["label"]}, baseline, distance)


def need_tension(sight: Snapshot) -> Reading:
    moment = sight.moment
    day = sight.last_day
    needs = {
        need: {
            "saturation": saturation,
            "deficit": 1 - saturation,
            "label": moment.need_label(need),
            "hint": sentences.need_hint(moment, need),
        }
        for need, saturation in moment.saturations.items()
    }
    values = {
        **needs,
        "dominant_deficit": moment.strongest_need,
        "summary": sentences.need_tension(sight),
        "windows_integrated": day.slots_lived,
        "active_windows": day.active_slots,
        "dialogue_turns": day.messages,
    }
    baseline = {need: getattr(moment.state.temperament.values, need).start for need in NEEDS}
    return Reading(values, baseline, sum(abs(moment.saturations[need] - baseline[need]) for need in NEEDS) / 3)


def expression_bias(sight: Snapshot) -> Reading:
    words = sight.moment.words
    numbers = sight.moment.numbers
    values = {
        "tone": words["tone"],
        "underlying_tone": words["underlying_tone"],
        "initiative": numbers["initiative"],
        "mask": words["mask"],
        "mask_score": numbers["mask_score"],
        "dominant_deficit": sight.moment.strongest_need,
    }
    baseline = {"tone": "neutral", "initiative": RESTING_INITIATIVE, "mask": "none"}
    return Reading(values, baseline, abs(numbers["initiative"] - RESTING_INITIATIVE))


def silence_gate(sight: Snapshot) -> Reading:
    moment = sight.moment
    rule = moment.words["gate"]
    initiative = moment.numbers["initiative"]
    values = {
        "should_speak": moment.should_speak,
        "should_stay_silent": not moment.should_speak,
        "reason": say("gate", rule),
        "rule": GATE_RULES.index(rule) + 1,
        "confidence": getattr(moment.state.temperament.confidence, rule),
        "inputs": {
            "initiative": initiative,
            "activity_level": moment.state.activity,
            "elapsed_since_last_interaction": moment.idle,
            "is_late_night": moment.late,
            "day_phase": moment.day_phase,
        },
    }
    return Reading(values, {"initiative": RESTING_INITIATIVE}, abs(initiative - RESTING_INITIATIVE))


def residue_trace(sight: Snapshot) -> Reading:
    moment = sight.moment
    at = sight.moment.state.at
    values = {
        "lingering": moment.lingering,
        "dominant_residue": moment.residue,
        "active_events": len(moment.traces),
        "top_contributions": [
            {
                "at": iso(trace.at),
                "age_minutes": (at - trace.at) / 60,
                "shock": trace.shock,
                "contribution": trace.strength(at),
                "feeling": FEELINGS[trace.cause],
            }
            for trace in moment.traces[:3]
        ],
    }
    return Reading(values, {"lingering": 0.0}, moment.lingering)


def unresolved_weight(sight: Snapshot) -> Reading:
    state = sight.moment.state
    weights = sight.moment.loop_weights
    ages = {key: max(0.0, state.at - since) / DAY for key, since in state.loops.items()}
    values = {
        "unresolved_items": [
            {
                "id": loop.key,
                "title": loop.title,
                "note": loop.note,
                "created_at": iso(state.loops[loop.key]),
                "age_days": ages[loop.key],
                "weight": weights[loop.key],
                "automatic": loop.automatic,
            }
            for loop in sight.loops
        ],
        "count": len(weights),
        "not_shown": len(weights) - len(sight.loops),
        "total_weight": math.fsum(weights.values()),
        "oldest_age_days": max(ages.values(), default=0.0),
        "resolved_count": state.resolved,
    }
    return Reading(values, {"total_weight": 0.0}, sight.moment.burden)


def _showing(sight: Snapshot, part: str) -> dict[str, Any]:
    intensity = sight.moment.numbers[f"{part}_intensity"]
    changed = sight.changed(part)
    threshold = getattr(sight.moment.state.temperament.levels, f"{part}_visible")
    return {"intensity": intensity, "changed": changed, "visible": changed or intensity >= threshold}


def body(sight: Snapshot) -> Reading:
    moment = sight.moment
    values = {
        **{name: moment.words[name] for name in BODY_WORDS},
        **{name: moment.numbers[name] for name in ("energy", "alertness", "heaviness", "stillness")},
        "tell": sentences.body_tell(moment),
        **_showing(sight, "body"),
    }
    baseline = {"posture": "perched", "tail": "slow", "tempo": "even"}
    return Reading(values, baseline, sum(values[name] != word for name, word in baseline.items()) / len(baseline))


def face(sight: Snapshot) -> Reading:
    words = sight.moment.words
    values = {
        **{name: words[name] for name in ("eyes", "brows", "mouth", "expression", "mask")},
        "warmth": sight.moment.numbers["warmth"],
        "leak": None if words["leak"] == "none" else words["leak"],
        "tell": sentences.face_tell(sight.moment),
        **_showing(sight, "face"),
    }
    baseline = {"eyes": "level", "mouth": "relaxed", "expression": "neutral"}
    return Reading(values, baseline, sum(values[name] != word for name, word in baseline.items()) / len(baseline))


READERS: dict[str, Callable[[Snapshot], Reading]] = {
    reader.__name__: reader
    for reader in (
        *(workspace_pulse, time_sense, affect_core, need_tension, expression_bias),
        *(silence_gate, residue_trace, unresolved_weight, body, face),
    )
}


def read(sight: Snapshot, sense: str) -> dict[str, Any]:
    reading = READERS[sense](sight)
    at = iso(sight.moment.state.at)
    return {
        "sense": sense,
        "active": sense not in sight.disabled,
        "last_read": at,
        "reading": reading.values | {"scanned_at": at},
        "baseline": reading.baseline,
        "drift": min(1.0, reading.drift),
        "notes": sentences.SENTENCES[sense](sight),
    }


def read_all(sight: Snapshot) -> dict[str, dict[str, Any]]:
    return {sense: read(sight, sense) for sense in SENSES}


def rounded(value: Any, digits: int = 3) -> Any:
    """For a model or a file. The HTTP readings keep every digit."""
    if isinstance(value, dict):
        return {key: rounded(item, digits) for key, item in value.items()}
    if isinstance(value, list):
        return [rounded(item, digits) for item in value]
    return round(value, digits) + 0.0 if isinstance(value, float) else value
