"""Telling an agent that it is stuck."""

from collections.abc import Collection
from functools import partial

from dsh_web.harness.events import NudgeOut
from lives.models import Life
from lives.search import by_fit
from senses.engine.stuck import Episode, Rule
from senses.history.nudges import claim_nudges
from senses.models import Mind, SenseSettings
from senses.wording.note import Nudge
from senses.wording.work import nudge_text

#: What a life that can help is likely to say of itself.
HELPFUL = "debug debugging test testing code programming software engineer 调试 测试 编程 代码 程序 软件 工程师"


def nudges_for(
    mind: Mind, config: SenseSettings, sessions: Collection[str], agent: str | None = None, harness: str = ""
) -> list[NudgeOut]:
    """Each is given once. With an `agent`, only that subagent's, or "" for the session's own agent."""
    if mind.paused or not config.nudges:
        return []
    return [
        NudgeOut(session, nudge_text(episode, _best_life(episode)))
        for session, episode in claim_nudges(mind, sessions, agent, most=None if agent is None else 1)
        if not _harness_has_said_it(harness, episode)
    ]


def nudge_for_note(mind: Mind, config: SenseSettings, session: str) -> Nudge | None:
    """One that no answer in the middle of a turn has carried."""
    if session and config.nudges and not mind.paused:
        for _session, episode in claim_nudges(mind, [session], agent="", most=1):
            return partial(nudge_text, episode, _best_life(episode))
    return None


def _harness_has_said_it(harness: str, episode: Episode) -> bool:
    """DeepSeek Harness has its own reminder, for the same call made again and again with no other between."""
    return harness == "dsh" and episode.rule == Rule.REPEAT and episode.unbroken


def _best_life(episode: Episode) -> str:
    ranked = by_fit(Life.objects.filter(enabled=True), f"{episode.label} {HELPFUL}")
    return ranked[0][0].id if ranked and ranked[0][1] else ""
