"""Noticing that a session goes in circles. A false alarm costs more than a miss, so waiting never counts."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from senses.engine.stimuli import BLAME, CALLS, GREEN, RED, SPEECH, Call, Kind, Stimulus

QUIET_SECONDS = 30 * 60
RECENT_CALLS = 12
FURTHER_KEPT = 6


class Rule(StrEnum):
    REPEAT = "repeat"
    RED = "red"
    EDIT = "edit"
    SETBACKS = "setbacks"


#: How many times the same thing must happen.
THRESHOLDS = {Rule.REPEAT: 4, Rule.RED: 4, Rule.EDIT: 3, Rule.SETBACKS: 3}


@dataclass
class Episode:
    rule: Rule
    agent: str
    #: What it is about: a check's label, or the digest of a path or of a call.
    subject: str
    #: What to call that. It may be empty.
    label: str
    #: The first of its failures, the one that made it an episode, and the latest.
    since: float
    noticed: float
    last: float
    count: int
    #: No other call came between the repeats.
    unbroken: bool = False
    until: float | None = None
    #: The times of its first few failures after it was noticed.
    further: list[float] = field(default_factory=list)

    def go_on(self, at: float) -> None:
        self.count += 1
        self.last = at
        if len(self.further) < FURTHER_KEPT:
            self.further.append(at)

    @property
    def key(self) -> str:
        return f"{self.rule}:{self.agent}:{self.subject}"


@dataclass
class Streak:
    since: float
    #: What must stay the same for it to go on.
    mark: str = ""
    count: int = 0


class Seen(NamedTuple):
    at: float
    arguments: str
    output: str


@dataclass
class Thread:
    """The calls of a session's own agent, or of one subagent."""

    last_at: float
    recent: list[Seen] = field(default_factory=list)
    reds: dict[str, Streak] = field(default_factory=dict)
    edits: dict[str, Streak] = field(default_factory=dict)
    just_waited: bool = False


@dataclass
class Detector:
    """Give it one session's stimuli, in order."""

    threads: dict[str, Thread] = field(default_factory=dict)
    setbacks: Streak | None = None
    lasting: list[Episode] = field(default_factory=list)
    ended: list[Episode] = field(default_factory=list)

    def episodes_by(self, at: float) -> list[Episode]:
        """All of them, oldest first, as they will stand at that time if nothing more happens."""
        lasting = [
            replace(episode, until=quiet) if (quiet := self._goes_quiet(episode)) <= at else episode
            for episode in self.lasting
        ]
        return sorted([*self.ended, *lasting], key=lambda episode: (episode.noticed, episode.key))

    def apply(self, stimulus: Stimulus) -> None:
        for episode in list(self.lasting):
            if (quiet := self._goes_quiet(episode)) <= stimulus.at:
                self._end(episode, quiet)
        if stimulus.agent not in self.threads:
            self._forget_finished_subagents(stimulus.at)
            self.threads[stimulus.agent] = Thread(stimulus.at)
        thread = self.threads[stimulus.agent]
        if thread.last_at + QUIET_SECONDS <= stimulus.at:
            thread.recent.clear()
        thread.last_at = stimulus.at
        if stimulus.kind in SPEECH:
            self._hear(stimulus)
        elif stimulus.kind in CALLS:
            self._see(thread, stimulus, stimulus.call or Call())

    def _goes_quiet(self, episode: Episode) -> float:
        # Repeats have no check to go green, so they are over once the agent has moved on.
        active = episode.last if episode.rule == Rule.REPEAT else self.threads[episode.agent].last_at
        return active + QUIET_SECONDS

    def _forget_finished_subagents(self, at: float) -> None:
        for agent, thread in list(self.threads.items()):
            if agent and thread.last_at + QUIET_SECONDS <= at:
                del self.threads[agent]

    def _hear(self, stimulus: Stimulus) -> None:
        for thread in self.threads.values():
            thread.recent.clear()
        if stimulus.verdict in BLAME:
            self.setbacks = self.setbacks or Streak(stimulus.at)
            self._extend(self.setbacks, Rule.SETBACKS, stimulus)
        elif stimulus.verdict != Kind.TROUBLE:
            self.setbacks = None
            for episode in list(self.lasting):
                self._end(episode, stimulus.at)

    def _see(self, thread: Thread, stimulus: Stimulus, call: Call) -> None:
        excused = call.waits or call.outage or thread.just_waited
        thread.just_waited = call.waits and not call.checks
        if call.checks:
            self._see_checks(thread, stimulus, call, excused=excused)
        edited = call.tool == "edit" and stimulus.kind == Kind.TOOL_OK
        if edited:
            thread.edits.pop(call.path, None)
            self._end_about(Rule.EDIT, call.path, stimulus.at)
        elif call.tool == "edit" and call.path:
            streak = thread.edits.setdefault(call.path, Streak(stimulus.at))
            self._extend(streak, Rule.EDIT, stimulus, call.path, call.name)
        if edited or call.waits:
            thread.recent.clear()
        elif not excused:
            self._see_repeats(thread, stimulus, call)

    def _see_checks(self, thread: Thread, stimulus: Stimulus, call: Call, *, excused: bool) -> None:
        for label in call.labels(GREEN):
            thread.reds.pop(label, None)
            self._end_about(Rule.RED, label, stimulus.at)
        if excused:
            return
        for label in call.labels(RED):
            if label not in thread.reds or thread.reds[label].mark != call.failure:
                thread.reds[label] = Streak(stimulus.at, call.failure)
            self._extend(thread.reds[label], Rule.RED, stimulus, label, label)

    def _see_repeats(self, thread: Thread, stimulus: Stimulus, call: Call) -> None:
        if call.writes:
            thread.recent = [seen for seen in thread.recent if seen.arguments == call.arguments]
        thread.recent = [*thread.recent[1 - RECENT_CALLS :], Seen(stimulus.at, call.arguments, call.output)]
        if not call.arguments or not call.output:
            return
        tries = [seen for seen in thread.recent if seen.arguments == call.arguments]
        same = [seen for seen in tries if seen.output == call.output]
        if len(tries) > 1 and tries[-2].output != call.output:
            self._end_about(Rule.REPEAT, call.arguments, stimulus.at)
        if episode := self._find(Rule.REPEAT, stimulus.agent, call.arguments):
            episode.go_on(stimulus.at)
            return
        already_stuck = any(episode.agent == stimulus.agent for episode in self.lasting)
        if len(same) >= THRESHOLDS[Rule.REPEAT] and not already_stuck:
            label = min(call.checks, default=call.name)
            episode = self._begin(Rule.REPEAT, stimulus, call.arguments, label, Streak(same[0].at, count=len(same)))
            episode.unbroken = thread.recent[-len(same) :] == same

    def _extend(self, streak: Streak, rule: Rule, stimulus: Stimulus, subject: str = "", label: str = "") -> None:
        streak.count += 1
        if streak.count < THRESHOLDS[rule]:
            return
        if episode := self._find(rule, stimulus.agent, subject):
            episode.go_on(stimulus.at)
        else:
            self._begin(rule, stimulus, subject, label, streak)

    def _find(self, rule: Rule, agent: str, subject: str) -> Episode | None:
        for episode in self.lasting:
            if (episode.rule, episode.agent, episode.subject) == (rule, agent, subject):
                return episode
        return None

    def _begin(self, rule: Rule, stimulus: Stimulus, subject: str, label: str, streak: Streak) -> Episode:
        episode = Episode(
            rule,
            stimulus.agent,
            subject,
            label,
            since=streak.since,
            noticed=stimulus.at,
            last=stimulus.at,
            count=streak.count,
        )
        self.lasting.append(episode)
        return episode

    def _end_about(self, rule: Rule, subject: str, at: float) -> None:
        """Whichever of the session's agents has mended it."""
        for episode in list(self.lasting):
            if (episode.rule, episode.subject) == (rule, subject):
                self._end(episode, at)

    def _end(self, episode: Episode, at: float) -> None:
        """What led to it is forgotten, so that one more failure does not begin another."""
        self.lasting.remove(episode)
        self.ended.append(episode)
        episode.until = at
        thread = self.threads[episode.agent]
        thread.recent.clear()
        thread.reds.pop(episode.subject, None)
        thread.edits.pop(episode.subject, None)
        if episode.rule == Rule.SETBACKS:
            self.setbacks = None
