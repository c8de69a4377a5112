"""A temperament holds every constant of the model. The defaults here are the `default` temperament."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from senses.engine import rules
from senses.engine.rules import Table

Unit = Annotated[float, Field(ge=0, le=1)]
Signed = Annotated[float, Field(ge=-1, le=1)]
Minutes = Annotated[float, Field(ge=1, le=100_000)]
Count = Annotated[int, Field(ge=1, le=1000)]
Hour = Annotated[int, Field(ge=0, le=24)]
Formula = dict[str, Annotated[float, Field(ge=-10, le=10)]]

AFFECT = ("valence", "arousal", "dominance")
NEEDS = ("connection", "stimulation", "resolution")
VALUES = AFFECT + NEEDS

#: What the expression formulas are given. Each formula may also use those before it.
INPUTS = (
    *("constant", *AFFECT, "joy", "feeling", "stirred", "late", "activity", "idle"),
    *("connection_deficit", "stimulation_deficit", "resolution_deficit", "mean_deficit", "top_deficit"),
)
MASK_SIGNALS = ("mask_score", "strong_mask", "light_mask")


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Dynamics(Part):
    """Between stimuli a value relaxes towards `base + rate × (activity − pivot) × tau`."""

    start: Signed
    base: Signed
    tau: Minutes
    rate: Signed
    pivot: Unit = 0


class Values(Part):
    valence: Dynamics = Dynamics(start=0.05, base=0.05, tau=180, rate=0.004, pivot=0.25)
    arousal: Dynamics = Dynamics(start=0.35, base=0.35, tau=45, rate=0.006)
    dominance: Dynamics = Dynamics(start=0.55, base=0.55, tau=120, rate=-0.002)
    connection: Dynamics = Dynamics(start=0.55, base=0, tau=240, rate=0)
    stimulation: Dynamics = Dynamics(start=0.45, base=0, tau=120, rate=0.14 / 30)
    resolution: Dynamics = Dynamics(start=0.5, base=0, tau=360, rate=0.12 / 30)

    @field_validator(*VALUES[1:])
    @classmethod
    def _only_valence_goes_negative(cls, dynamics: Dynamics) -> Dynamics:
        if min(dynamics.start, dynamics.base) < 0:
            raise ValueError("start and base must lie between 0 and 1")
        return dynamics


class Pull(Part):
    """A stimulus moves affect this share of the way to a point. A missing coordinate stays as it is."""

    share: Annotated[float, Field(ge=0, le=0.9)]
    valence: Signed | None = None
    arousal: Unit | None = None
    dominance: Unit | None = None


class Pulls(Part):
    message: Pull = Pull(share=0.015, valence=0.4, arousal=0.6)
    praise: Pull = Pull(share=0.4, valence=1, arousal=0.85, dominance=0.6)
    rebuke: Pull = Pull(share=0.3, valence=-0.8, arousal=0.8, dominance=0.1)
    confirmed: Pull = Pull(share=0.25, valence=0.8, arousal=0.4, dominance=0.8)
    setback: Pull = Pull(share=0.12, valence=-0.8, arousal=0.65, dominance=0.25)
    trouble: Pull = Pull(share=0.03, valence=-0.6, arousal=0.7)
    tool_ok: Pull = Pull(share=0.001, valence=0.5, dominance=0.7)
    relief: Pull = Pull(share=0.05, valence=0.6, arousal=0.1, dominance=0.8)
    tool_failed: Pull = Pull(share=0.025, valence=-0.9, arousal=0.9, dominance=0.7)
    red_check: Pull = Pull(share=0.025, valence=-0.9, arousal=0.9, dominance=0.7)
    green_check: Pull = Pull(share=0.05, valence=0.6, arousal=0.1, dominance=0.8)
    turn_done: Pull = Pull(share=0.03, valence=0.6, arousal=0.3, dominance=0.75)
    turn_red: Pull = Pull(share=0.04, valence=-0.6, arousal=0.9)
    turn_stopped: Pull = Pull(share=0.06, valence=-0.6, arousal=0.6, dominance=0.2)
    turn_failed: Pull = Pull(share=0.1, valence=-0.6, arousal=0.7, dominance=0.3)
    loop_resolved: Pull = Pull(share=0.3, valence=0.6, arousal=0.15, dominance=0.8)


class Gains(Part):
    message_connection: Unit = 0.08
    message_stimulation: Unit = 0.05
    turn_resolution: Unit = 0.02
    confirmed_resolution: Unit = 0.1
    loop_resolution: Unit = 0.5


class Failures(Part):
    relief_after: Count = 3
    heaviest: Count = 6
    heaviest_setback: Count = 3


class Pulse(Part):
    full_changes: Count = 20
    refill_from: Unit = 0.2


class Residue(Part):
    full_shock: Annotated[float, Field(ge=0.01, le=3)] = 0.4
    light_from: Unit = 0.1
    light_tau: Minutes = 45
    medium_from: Unit = 0.25
    medium_tau: Minutes = 180
    heavy_from: Unit = 0.5
    heavy_tau: Minutes = 360
    kept: Annotated[int, Field(ge=1, le=50)] = 10


class Loops(Part):
    first_weight: Unit = 0.15
    daily_weight: Unit = 0.12
    full_burden: Annotated[float, Field(ge=0.1, le=1000)] = 3
    drag: Unit = 0.6
    automatic: bool = True


class Day(Part):
    morning: Hour = 6
    afternoon: Hour = 12
    evening: Hour = 18
    night: Hour = 23

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if not self.morning <= self.afternoon <= self.evening <= self.night:
            raise ValueError("morning, afternoon, evening and night must come in that order")
        return self


class Levels(Part):
    need_full: Unit = 0.7
    need_ok: Unit = 0.4
    body_visible: Unit = 0.62
    face_visible: Unit = 0.6


class MaskEffect(Part):
    starts: Unit
    initiative: Signed
    warmth: Unit


class Mask(Part):
    """The score is `max(0, −valence) × (base + dominance's share × dominance)`."""

    base: Unit = 0.45
    dominance: Unit = 0.55
    light: MaskEffect = MaskEffect(starts=0.18, initiative=-0.05, warmth=0.85)
    strong: MaskEffect = MaskEffect(starts=0.42, initiative=-0.15, warmth=0.6)


class Formulas(Part):
    """Weighted sums, clamped to 0…1. `joy` is max(0, valence) and `feeling` is |valence|."""

    initiative: Formula = {"constant": 0.2, "mean_deficit": 0.45, "top_deficit": 0.25, "valence": 0.05, "arousal": 0.05}
    energy: Formula = {"constant": 0.38, "arousal": 0.62, "mean_deficit": -0.38, "late": -0.12}
    alertness: Formula = {"constant": 0.3, "stimulation_deficit": 0.42, "arousal": 0.28}
    heaviness: Formula = {"constant": 0.9, "energy": -0.4, "initiative": -0.2, "late": 0.1}
    stillness: Formula = {"constant": 1, "energy": -0.7, "top_deficit": -0.2, "heaviness": 0.2}
    body_intensity: Formula = {"energy": 0.4, "top_deficit": 0.35, "feeling": 0.25}
    warmth: Formula = {"constant": 0.15, "joy": 0.55, "connection_deficit": 0.3, "dominance": -0.15}
    face_intensity: Formula = {"feeling": 0.4, "arousal": 0.3, "warmth": 0.3}

    @field_validator("*")
    @classmethod
    def _known_signals(cls, formula: Formula, info: ValidationInfo) -> Formula:
        names = tuple(cls.model_fields)
        rules.check_signals(formula, INPUTS + MASK_SIGNALS + names[: names.index(str(info.field_name))])
        return formula


class Words(Part):
    label: Table = (
        "calm if valence > .25 and arousal < .4",
        "bright if valence > .25",
        "tense if valence < -.2 and arousal > .5",
        "low if valence < -.2",
        "neutral",
    )
    underlying_tone: Table = (
        "terse if valence <= -.25 and arousal >= .55",
        "withdrawn if valence <= -.25",
        "playful if valence >= .3 and arousal >= .55",
        "warm if valence >= .2",
        "neutral",
    )
    tone: Table = (
        "warm if strong_mask and connection_deficit > .55",
        "neutral if strong_mask",
        "neutral if light_mask",
        "underlying",
    )
    gate: Table = (
        "busy if activity >= .7",
        "night if late and initiative < .85",
        "night if late and idle >= 30",
        "content if initiative < .35",
        "working if idle < 2 and activity >= .4",
        "eager if initiative >= .7",
        "willing if initiative >= .5",
        "undecided",
    )
    posture: Table = (
        # The starting values alone are this heavy, and a mind that nothing has moved yet is at ease.
        "slumped if heaviness >= .62 and stirred >= .1",
        "leaning if initiative >= .6 and alertness >= .55",
        "upright if dominance >= .6",
        "perched",
    )
    tail: Table = (
        "still if energy < .28",
        "thump if energy >= .55 and valence <= -.3",
        "flick if energy >= .55 and valence >= .3",
        "beat if energy >= .6",
        "slow",
    )
    ears: Table = (
        "tilted if valence <= -.25 and dominance >= .6",
        "drooped if valence <= -.25",
        "perked if alertness >= .6",
        "half",
    )
    hands: Table = (
        "empty if connection_deficit >= .55",
        "table if resolution_deficit >= .55",
        "pockets if heaviness >= .6",
        "chin",
    )
    tempo: Table = (
        "quick if energy >= .65",
        "slow if energy <= .3",
        "even",
    )
    eyes: Table = (
        "narrow if strong_mask and arousal >= .5",
        "narrow if valence <= -.3 and dominance >= .55",
        "away if valence <= -.3",
        "wide if valence >= .45 and arousal >= .55",
        "half if valence >= .45",
        "half if arousal <= .28",
        "level",
    )
    brows: Table = (
        "raised if valence >= .35",
        "knit if valence <= -.25 and arousal >= .5",
        "relaxed",
    )
    mouth: Table = (
        "pressed if strong_mask",
        "open if valence >= .65 and arousal >= .6",
        "corner if valence >= .4",
        "flat if valence <= -.3",
        "relaxed",
    )
    expression: Table = (
        "guarded if strong_mask",
        "soft if arousal <= .3",
        "amused if valence >= .55",
        "warm if valence >= .2",
        "withdrawn if valence <= -.3",
        "neutral",
    )
    leak: Table = (
        "ears if strong_mask and connection_deficit > .55",
        "eyes if strong_mask and arousal >= .6",
        "none",
    )

    @field_validator("*")
    @classmethod
    def _known_words(cls, table: Table, info: ValidationInfo) -> Table:
        rules.check(table, VOCABULARY[str(info.field_name)], (*INPUTS, *MASK_SIGNALS, *Formulas.model_fields))
        return table


#: A temperament decides when a word applies, but cannot add one: each has a sentence and a drawing.
VOCABULARY = {name: tuple(dict.fromkeys(rule.word for rule in rules.parse(table))) for name, table in Words()}


class Confidence(Part):
    """The silence gate's seven rules, in their order, and how sure each is."""

    busy: Unit = 0.85
    night: Unit = 0.8
    content: Unit = 0.75
    working: Unit = 0.7
    eager: Unit = 0.8
    willing: Unit = 0.6
    undecided: Unit = 0.55


class Temperament(Part):
    sensitivity: Annotated[float, Field(ge=0, le=10)] = 1
    values: Values = Values()
    pulls: Pulls = Pulls()
    gains: Gains = Gains()
    failures: Failures = Failures()
    pulse: Pulse = Pulse()
    residue: Residue = Residue()
    loops: Loops = Loops()
    day: Day = Day()
    levels: Levels = Levels()
    mask: Mask = Mask()
    formulas: Formulas = Formulas()
    words: Words = Words()
    confidence: Confidence = Confidence()

    def changed(self, changes: dict[str, Any]) -> "Temperament":
        """A validated copy with these constants replaced. A formula is replaced whole."""
        return Temperament.model_validate(_merged(self, changes))

    def without_room(self) -> "Temperament":
        """For a digital life: nothing goes on around it, and being left alone is no hardship."""
        values = {name: {"rate": 0} for name in AFFECT} | {name: {"rate": 0, "base": 0.5} for name in NEEDS}
        # At rest its heaviness is .623, just past the threshold, so slumping also takes a low mood.
        posture = [f"{row} and valence < 0" if row.startswith("slumped if") else row for row in self.words.posture]
        return self.changed({"values": values, "words": {"posture": posture}})


def _merged(part: Any, changes: Any) -> Any:
    if isinstance(part, Part) and isinstance(changes, dict):
        present = dict(part)
        return present | {key: _merged(present.get(key), value) for key, value in changes.items()}
    return changes


DEFAULT = Temperament()
PRESETS = {
    "default": DEFAULT,
    "classic": DEFAULT.changed(
        {
            "sensitivity": 0,
            "values": {"connection": {"rate": 0.18 / 30}},
            "pulls": {"tool_ok": {"share": 0.005}, "turn_done": {"share": 0.08}, "turn_stopped": {"share": 0.15}},
            "words": {"posture": ["slumped if heaviness >= .62", *DEFAULT.words.posture[1:]]},
        }
    ),
    "steady": DEFAULT.changed(
        {
            "sensitivity": 0.5,
            "values": {"valence": {"tau": 90}, "connection": {"base": 0.2, "tau": 480}},
            "residue": {"medium_tau": 90, "heavy_tau": 180},
            "loops": {"drag": 0.3},
        }
    ),
    "sensitive": DEFAULT.changed(
        {
            "sensitivity": 1.8,
            "values": {"valence": {"tau": 270}, "arousal": {"tau": 60}, "connection": {"tau": 180}},
            "residue": {"medium_tau": 270, "heavy_tau": 540},
            "loops": {"drag": 0.8},
        }
    ),
}
