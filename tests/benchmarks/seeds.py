"""Bulk data. These run inside an app's own process, through `measuring.seed`."""

import random
from datetime import timedelta
from itertools import islice
from pathlib import Path

from django.utils import timezone

from dsh_web.core.schema import bring_up_to_date
from lives.chat.models import Conversation, Message
from senses.history.log import record
from senses.history.minds import save_mind
from senses.history.settling import settle_mind
from senses.models import Mind, Stimulus
from senses.workspace.watching import Directory
from voice.models import Entry

KINDS = ["tool_ok"] * 12 + ["tool_failed", "message", "turn_done", "activity"] * 2 + ["praise"]
REPLY = "A reply with **bold** text, and some code:\n\n```python\nprint('hello')\n```\n"


def stimuli(count, first_day, last_day=0, mind=None):
    """Spread evenly between so many days ago."""
    mind, chance, now = mind or Directory().named("default"), random.Random(1), timezone.now()
    rows = (
        Stimulus(
            event_id=f"{first_day}:{number}",
            kind=(kind := chance.choice(KINDS)),
            level=chance.random() * (kind == "activity"),
            at=now - timedelta(days=first_day - (first_day - last_day) * number / count),
        )
        for number in range(count)
    )
    while batch := list(islice(rows, 10_000)):
        record(mind, batch)
    settle_mind(mind)


def entries(count):
    """A hundred a day. The oldest alone has the word 罕见."""
    mind, now = Directory().named("default"), timezone.now()
    Entry.objects.bulk_create(
        Entry(
            event_id=number,
            mind=mind,
            at=(at := now - timedelta(days=number / 100)),
            day=at.date(),
            raw=f"Now the user asks whether the plugin is loaded, which is question {number}, so I look again.",
            line="罕见" if number == count - 1 else "又来了，这问题问第七遍了。",
            state="rewritten",
        )
        for number in range(count)
    )


def messages(conversation, count):
    Message.objects.bulk_create(
        Message(conversation=Conversation(conversation), role=role, text=REPLY, language="en")
        for role in ["user", "assistant"] * (count // 2)
    )


def minds(count):
    bring_up_to_date()
    for number in range(count):
        (folder := Path(f"folder-{number}").resolve()).mkdir()
        for name in range(20):
            (folder / str(name)).touch()
        stimuli(100, 1, mind=save_mind(Mind(slug=folder.name, workspace=str(folder))))
