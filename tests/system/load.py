"""A steady load that remembers what was acknowledged, and the check that none of it is lost or doubled."""

import itertools
import json
import re
import threading
from collections import Counter
from contextlib import suppress

import httpx

from tests.support import eventually

FILLER = " And then there is a good deal more to think about." * 4


class Load:
    def __init__(self, *apps):
        self.apps, self.acknowledged, self.statuses = apps, set(), Counter()
        self.done = threading.Event()
        apps[0].python("VoiceSettings(daily_cap=0).save()")
        self.chats = [apps[0].post("/conversations")["id"] for _chat in range(8)]
        self.threads = [
            threading.Thread(target=self.keep_sending, args=[kind], daemon=True)
            for kind in ("event", "entry", "loop", "chat")
        ]

    def __enter__(self):
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, *error):
        self.done.set()
        for thread in self.threads:
            thread.join()

    def request(self, kind, name, number):
        return {
            "event": ("/events", {"events": [{"id": name, "kind": "tool_ok"}]}),
            "entry": ("/events", {"events": [{"id": name, "kind": "reasoning", "text": f"{name}.{FILLER}"}]}),
            "loop": ("/tools/sense_unresolved_weight", {"arguments": {"add": name}}),
            "chat": (f"/conversations/{self.chats[number % 8]}/messages", {"text": name, "key": name}),
        }[kind]

    def keep_sending(self, kind):
        """Like a real client, it sends the same thing again until it has an answer."""
        for number in itertools.count():
            path, body = self.request(kind, name := f"{kind}-{number}", number)
            for app in itertools.cycle(self.apps[number % len(self.apps) :] + self.apps):
                if self.done.wait(0.1):
                    return
                with suppress(httpx.TransportError):
                    self.statuses[status := app.http.post(path, json=body).status_code] += 1
                    if status < 300:
                        self.acknowledged.add(name)
                    if status < 500:
                        break

    def goes_on(self):
        before = len(self.acknowledged)
        eventually(lambda: len(self.acknowledged) > before + 4)

    def check(self):
        app = self.apps[0]
        logs = "".join(process.output for process in app.processes)
        crashes = re.findall(r"Internal Server Error.*?\n[\w.]+: [^\n]*", logs, re.DOTALL)
        assert self.statuses.keys() <= {200, 202, 409, 503}, "\n".join([str(self.statuses), *crashes])

        def messages():
            return [message for chat in self.chats for message in app.get(f"/conversations/{chat}")["messages"]]

        def entries():
            starts = range(0, app.get("/voice")["total"], 1000)
            return [entry for start in starts for entry in app.get("/voice", limit=1000, offset=start)["entries"]]

        def day_files():
            return "".join(path.read_text() for path in (app.home / "inner-voice").glob("*.md"))

        eventually(lambda: {message["state"] for message in messages()} <= {"done", "failed"}, 120)
        eventually(lambda: {entry["state"] for entry in entries()} == {"rewritten"}, 120)
        eventually(lambda: day_files().count("：Fine.\n") == len(entries()))
        assert Counter(day_files().splitlines()[2::3]) == Counter(f"  raw: {entry['raw']}" for entry in entries())
        listed = (
            "[*Stimulus.objects.values_list('event_id', flat=True), *OpenLoop.objects.values_list('title', flat=True)]"
        )
        stored = Counter(app.python(f"print(*{listed})").split())
        stored += Counter(
            [*(entry["raw"].rstrip(".") for entry in entries()), *(message["text"] for message in messages())]
        )
        assert {stored[name] for name in self.acknowledged} == {1}
        assert {name.split("-")[0] for name in self.acknowledged} == {"event", "entry", "loop", "chat"}
        assert app.reading("unresolved_weight")["count"] == sum(name.startswith("loop-") for name in stored)
        assert len([json.loads(path.read_bytes()) for path in app.workspace.glob(".dsh/sensory/*.json")]) == 10
        eventually(lambda: httpx.get(f"{app.url}/healthz", timeout=120).status_code == 200)
