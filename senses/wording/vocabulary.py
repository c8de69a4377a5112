"""The senses' words, said for a person. The words themselves are never translated in the API."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

PHRASES = {
    "label": {
        "calm": _("calm"),
        "bright": _("bright"),
        "tense": _("tense"),
        "low": _("low"),
        "neutral": _("even"),
    },
    "tone": {
        "terse": _("terse"),
        "withdrawn": _("withdrawn"),
        "playful": _("playful"),
        "warm": _("warm"),
        "neutral": _("neutral"),
    },
    "day_phase": {
        "morning": _("morning"),
        "afternoon": _("afternoon"),
        "evening": _("evening"),
        "night": _("late night"),
    },
    "value": {
        "valence": _("valence"),
        "arousal": _("arousal"),
        "dominance": _("dominance"),
        "connection": _("connection"),
        "stimulation": _("stimulation"),
        "resolution": _("resolution"),
        "activity_level": _("activity"),
        "initiative": _("initiative"),
        "mask_score": _("mask"),
        "confidence": _("confidence"),
        "energy": _("energy"),
        "alertness": _("alertness"),
        "heaviness": _("heaviness"),
        "stillness": _("stillness"),
        "warmth": _("warmth"),
        "intensity": _("intensity"),
        "lingering": _("lingering"),
        "total_weight": _("weight"),
    },
    "connection": {"full": _("has had good company"), "ok": _("is not lonely yet"), "low": _("misses company")},
    "stimulation": {"full": _("has plenty going on"), "ok": _("has enough to do"), "low": _("wants something to do")},
    "resolution": {
        "full": _("has got things done"),
        "ok": _("is getting somewhere"),
        "low": _("wants to finish something"),
    },
    "gate": {
        "busy": _("Stay quiet: the workspace is busy."),
        "night": _("Stay quiet: it is late."),
        "content": _("Stay quiet: there is no urge to speak."),
        "working": _("Stay quiet: someone is in the middle of something."),
        "eager": _("Speak up: the urge is strong and the moment is free."),
        "willing": _("It is fine to speak up."),
        "undecided": _("Stay quiet: there is too little reason to speak."),
    },
    "residue": {
        "warmth": _("warmth"),
        "pride": _("pride"),
        "hurt": _("hurt"),
        "satisfaction": _("satisfaction"),
        "relief": _("relief"),
        "frustration": _("frustration"),
        "unease": _("unease"),
    },
    "posture": {
        "slumped": _("slumped"),
        "leaning": _("leaning in"),
        "upright": _("sitting upright"),
        "perched": _("perched"),
    },
    "tail": {
        "still": _("tail still"),
        "thump": _("tail thumping"),
        "flick": _("tail flicking"),
        "beat": _("tail beating time"),
        "slow": _("tail swaying"),
    },
    "ears": {
        "tilted": _("ears tilted back"),
        "drooped": _("ears drooping"),
        "perked": _("ears perked"),
        "half": _("ears half raised"),
    },
    "hands": {
        "empty": _("hands empty"),
        "table": _("hands on the table"),
        "pockets": _("hands in pockets"),
        "chin": _("chin in hand"),
    },
    "tempo": {"quick": _("moving quickly"), "slow": _("moving slowly"), "even": _("moving evenly")},
    "eyes": {
        "narrow": _("eyes narrowed"),
        "away": _("looking away"),
        "wide": _("eyes wide"),
        "half": _("eyes half closed"),
        "level": _("a level gaze"),
    },
    "brows": {"raised": _("brows raised"), "knit": _("brows knit"), "relaxed": _("brows relaxed")},
    "mouth": {
        "pressed": _("lips pressed"),
        "open": _("an open smile"),
        "corner": _("a half smile"),
        "flat": _("mouth flat"),
        "relaxed": _("mouth relaxed"),
    },
    "expression": {
        "guarded": _("guarded"),
        "soft": _("soft"),
        "amused": _("amused"),
        "warm": _("warm"),
        "withdrawn": _("withdrawn"),
        "neutral": _("neutral"),
    },
    "leak": {"ears": _("the ears give it away"), "eyes": _("the eyes give it away")},
}
COMMA = pgettext_lazy("between the items of a list", ", ")


def say(group: str, word: str) -> str:
    return str(PHRASES[group][word])


def listing(items: list[str]) -> str:
    return str(COMMA).join(items)
