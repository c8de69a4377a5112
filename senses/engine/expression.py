"""The derived senses: how affect, needs and the hour show in tone, body and face, and whether to speak."""

import math
from dataclasses import dataclass

from senses.engine import rules
from senses.engine.temperament import NEEDS, Confidence, Temperament

GATE_RULES = tuple(Confidence.model_fields)
SPEAKING_RULES = ("eager", "willing")
BODY_WORDS = ("posture", "tail", "ears", "hands", "tempo")
FACE_WORDS = ("eyes", "brows", "mouth", "expression", "leak")


@dataclass(frozen=True)
class Expression:
    numbers: dict[str, float]
    words: dict[str, str]


def express(
    temperament: Temperament,
    *,
    valence: float,
    arousal: float,
    dominance: float,
    deficits: dict[str, float],
    late: bool,
    activity: float,
    idle: float,
) -> Expression:
    masks = temperament.mask
    score = rules.clamp(max(0.0, -valence) * (masks.base + masks.dominance * dominance))
    mask = next((name for name in ("strong", "light") if round(score, 12) >= getattr(masks, name).starts), "none")
    effect = getattr(masks, mask, None)
    values = temperament.values
    at_start = (values.valence.start, values.arousal.start, values.dominance.start)
    numbers = {
        "constant": 1.0,
        "valence": valence,
        "arousal": arousal,
        "dominance": dominance,
        "joy": max(0.0, valence),
        "feeling": abs(valence),
        "stirred": math.dist((valence, arousal, dominance), at_start),
        "late": float(late),
        "activity": activity,
        "idle": idle,
        **{f"{need}_deficit": deficits[need] for need in NEEDS},
        "mean_deficit": sum(deficits.values()) / len(deficits),
        "top_deficit": max(deficits.values()),
        "mask_score": score,
        "strong_mask": float(mask == "strong"),
        "light_mask": float(mask == "light"),
    }
    for name, formula in temperament.formulas:
        numbers[name] = rules.weigh(formula, numbers)
        if effect and name == "initiative":
            numbers[name] = rules.clamp(numbers[name] + effect.initiative)
        elif effect and name == "warmth":
            numbers[name] *= effect.warmth
    words = {name: rules.choose(table, numbers) for name, table in temperament.words} | {"mask": mask}
    if words["tone"] == "underlying":
        words["tone"] = words["underlying_tone"]
    return Expression(numbers, words)
