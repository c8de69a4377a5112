"""Made-up histories: for previewing a temperament, and for the example week."""

from collections.abc import Callable
from random import Random

from django.utils.translation import gettext_lazy as _

from senses.engine.state import DAY
from senses.engine.stimuli import CALLS, GREEN, RED, SPEECH, TURN_ENDS, Call, Kind, Stimulus

CUES = {
    Kind.PRAISE: "compliment",
    Kind.CONFIRMED: "works",
    Kind.REBUKE: "told_you",
    Kind.SETBACK: "still_broken",
    Kind.TROUBLE: "pasted_error",
}
FILES = ("cart.py", "upload.py", "settings.py", "views.py", "cache.py")


class Story:
    """Tells what happens, one thing after another."""

    def __init__(self, begins: float, seed: int = 0) -> None:
        self.at = begins
        self.random = Random(seed)
        self.stimuli: list[Stimulus] = []
        self.open: list[str] = []
        self.session = "first"

    def then(
        self, kind: Kind, detail: str = "", *, after: float = 0.3, level: float = 0, call: Call | None = None
    ) -> None:
        self.at += self.random.uniform(0.5, 1.5) * after * 60
        in_session = kind in SPEECH | CALLS | TURN_ENDS
        self.stimuli.append(
            Stimulus(
                self.at,
                kind,
                detail,
                level,
                since=self.at if level else None,
                session=self.session if in_session else "",
                cues=(CUES[Kind(detail)],) if detail in CUES else (),
                call=call,
            )
        )

    def ask(self, cue: str = "") -> None:
        self.then(Kind.MESSAGE, cue, after=self.random.choice([3, 6, 14]))
        self.then(Kind.ACTIVITY, level=self.random.choice([0.15, 0.35, 0.5, 0.8]))

    def edit(self) -> None:
        name = self.random.choice(FILES)
        self.then(Kind.TOOL_OK, after=0.8, call=Call("edit", name, path=name))

    def check(self, failure: str = "", label: str = "pytest") -> None:
        """It is green, unless it has a way of failing."""
        call = Call("shell", checks={label: RED if failure else GREEN}, failure=failure)
        self.then(Kind.TOOL_FAILED if failure else Kind.TOOL_OK, after=0.8, call=call)

    def turn(self, cue: str = "", *, failures: int = 0, solved: bool = True, ending: Kind = Kind.TURN_DONE) -> None:
        self.ask(cue)
        for _edit in range(self.random.randint(0, 2)):
            self.edit()
        for _failure in range(failures):
            self.then(Kind.TOOL_FAILED, after=0.8)
        if solved:
            self.check()
        self.then(ending)

    def leave_open(self) -> None:
        self.open.append(f"loop-{len(self.stimuli)}")
        self.then(Kind.LOOP_OPENED, self.open[-1])

    def tie_up(self) -> None:
        if self.open:
            self.then(Kind.LOOP_RESOLVED, self.open.pop(0))

    def routine(self) -> None:
        for _turn in range(self.random.randint(5, 10)):
            self.turn(failures=self.random.choice([0, 0, 0, 1, 2]))

    def good_session(self) -> None:
        for cue in ("", Kind.CONFIRMED, Kind.PRAISE, "", Kind.TROUBLE):
            self.turn(cue)
        self.tie_up()
        self.turn(Kind.CONFIRMED)
        self.turn(Kind.PRAISE)

    def hard_debugging(self) -> None:
        self.turn(failures=2)
        self.turn(failures=self.random.randint(4, 9), solved=False, ending=Kind.TURN_STOPPED)
        self.turn(Kind.REBUKE, failures=self.random.randint(3, 12), solved=False, ending=Kind.TURN_FAILED)
        self.leave_open()
        self.at += self.random.randint(20, 90) * 60
        self.turn(failures=self.random.randint(0, 5))

    def going_in_circles(self) -> None:
        """One test fails the same way for two turns, and then the cause is found."""
        for cue, tries in ((Kind.TROUBLE, 5), (Kind.SETBACK, 2)):
            self.ask(cue)
            for _try in range(tries):
                self.edit()
                self.check(failure="the same")
            self.then(Kind.TURN_DONE)
        self.turn(Kind.SETBACK)
        self.turn(Kind.CONFIRMED)

    def left_to_it(self) -> None:
        """A long task that goes wrong with nobody watching."""
        self.then(Kind.MESSAGE)
        for _command in range(self.random.randint(8, 20)):
            self.then(Kind.TOOL_FAILED, after=1.5)
        self.check(failure="cannot build", label="npm run build")
        self.then(Kind.TURN_FAILED)

    def days(self, count: int) -> None:
        """From a midnight: two sessions on each working day, nights and weekends off."""
        midnight = self.at
        sessions = [
            self.routine,
            self.routine,
            self.good_session,
            self.good_session,
            self.hard_debugging,
            self.going_in_circles,
            self.left_to_it,
        ]
        for day in range(count):
            for hour in (9, 14, 20)[: self.random.choice([2, 2, 3])] if day % 7 not in (2, 3) else ():
                self.at = max(self.at, midnight + day * DAY + (hour + self.random.random()) * 3600)
                self.session = f"day-{day}-{hour}"
                self.random.choice(sessions)()


def _debugging_day(story: Story) -> None:
    for session in (story.routine, story.hard_debugging, story.hard_debugging, story.tie_up, story.routine):
        session()


def _weekend(story: Story) -> None:
    story.routine()
    story.leave_open()


#: Its title, its length in hours, and what happens.
SCENARIOS: dict[str, tuple[object, int, Callable[[Story], None]]] = {
    "debugging": (_("A hard debugging day"), 10, _debugging_day),
    "weekend": (_("A weekend alone"), 60, _weekend),
    "good": (_("A good session"), 5, Story.good_session),
}
