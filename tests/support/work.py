"""Steps of a working session, as the events route takes them."""

import uuid


def shell(command, output="", kind="tool_ok"):
    return {"kind": kind, "tool": "shell", "command": command, "output": output}


def red(failing=("test_total",), seconds=0.12):
    lines = [f"FAILED test_shop.py::{name} - assert 3 == 4" for name in failing]
    return shell("pytest 2>&1 | tail -5", "\n".join([*lines, f"{len(failing)} failed, 2 passed in {seconds}s"]))


def edit(path="src/shop.py", kind="tool_ok"):
    return {"kind": kind, "tool": "edit", "path": path, "input": uuid.uuid4().hex}


def say(text):
    return {"kind": "message", "text": text}


GREEN = shell("pytest 2>&1 | tail -5", "3 passed in 0.11s")
DONE = {"kind": "turn_done"}


class Session:
    """Sends a step each minute."""

    def __init__(self, api, clock, name="one"):
        self.api, self.clock, self.name = api, clock, name
        self.nudges = []

    def do(self, *steps):
        for step in steps:
            self.clock.shift(60)
            answer = self.api.send(session=self.name, **step)
            self.nudges += [nudge["text"] for nudge in answer.get("nudges", [])]
        return self

    @property
    def summary(self):
        [found] = [each for each in self.api.get("/minds/default/sessions")["sessions"] if each["session"] == self.name]
        return found

    @property
    def episodes(self):
        """The rule of each, and whether it still lasts."""
        return [(episode["rule"], episode["until"] is None) for episode in self.summary["episodes"]]
