"""All ten senses in a few tokens, for `sense_all`."""

from typing import Any

from dsh_web.core.text import clip_bytes
from senses.engine.expression import BODY_WORDS
from senses.engine.temperament import AFFECT
from senses.history.snapshot import Snapshot
from senses.wording.readings import rounded
from senses.wording.work import episode_fact


def gist(sight: Snapshot) -> dict[str, Any]:
    moment = sight.moment
    state = moment.state
    words = moment.words
    senses: dict[str, dict[str, Any]] = {
        "workspace_pulse": {"activity_level": state.activity, "quiet_minutes": round(moment.quiet)},
        "time_sense": {
            "local_time": f"{moment.clock:%H:%M}",
            "day_phase": moment.day_phase,
            "idle_minutes": round(moment.idle),
        },
        "affect_core": {"label": words["label"], **{name: state.values[name] for name in AFFECT}},
        "need_tension": {**moment.saturations, "dominant_deficit": moment.strongest_need},
        "expression_bias": {"tone": words["tone"], "mask": words["mask"], "initiative": moment.numbers["initiative"]},
        "silence_gate": {"should_speak": moment.should_speak, "why": words["gate"]},
        "residue_trace": {"lingering": moment.lingering, "dominant_residue": moment.residue},
        "unresolved_weight": {
            "count": len(state.loops),
            "heaviest": clip_bytes(sight.loops[0].title, 90) if sight.loops else None,
        },
        "body": {name: words[name] for name in BODY_WORDS},
        "face": {name: words[name] for name in ("expression", "eyes", "brows", "mouth")},
    }
    if moment.red_checks:
        senses["unresolved_weight"]["red"] = clip_bytes(", ".join(moment.red_checks), 40)
    if sight.episodes:
        senses["affect_core"]["stuck"] = clip_bytes(episode_fact(sight.episodes[0]), 90)
    return {sense: rounded(values, 2) for sense, values in senses.items() if sense not in sight.disabled}
