"""The diary as a file, a piece at a time."""

import json
from collections.abc import Iterator
from itertools import groupby

from django.db.models import QuerySet

from dsh_web.core.markdown_files import as_plain_text
from voice import layout
from voice.api import describe
from voice.models import Entry, VoiceSettings


def as_json(entries: QuerySet[Entry]) -> Iterator[str]:
    yield "["
    for number, entry in enumerate(entries.iterator()):
        yield ",\n" if number else "\n"
        yield json.dumps(describe(entry), ensure_ascii=False)
    yield "\n]\n"


def as_markdown(entries: QuerySet[Entry]) -> Iterator[str]:
    label = as_plain_text(VoiceSettings.load().label)
    for number, (day, within) in enumerate(groupby(entries.iterator(), lambda entry: entry.day)):
        yield f"\n## {day}\n\n" if number else f"## {day}\n\n"
        for entry in within:
            yield layout.render(entry.clock, label, as_plain_text(entry.line), as_plain_text(entry.raw))
