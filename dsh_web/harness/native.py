"""Taking in a harness's own events, as they happen."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _
from pydantic import AliasChoices, BaseModel, Field, field_validator

from dsh_web.core.errors import NotFound
from dsh_web.harness import catching_up, contacts
from dsh_web.harness.events import Event, Tally, check_batch, take_in
from dsh_web.harness.readers.base import Reader
from dsh_web.harness.readers.registry import READERS


class NativeBatch(BaseModel):
    header: dict[str, Any] = Field({}, validation_alias=AliasChoices("header", "session"))
    events: list[Any]
    notices: bool = Field(False, description="Also give fresh `notices`, once each, for Claude Code to show")

    @field_validator("events", mode="before")
    @classmethod
    def _within_limit(cls, events: Any) -> Any:
        check_batch(events)
        return events


def take_in_native(harness: str, batch: NativeBatch) -> tuple[Tally, list[Event]]:
    return read_and_take_in(reader_for(harness, batch), batch)


def reader_for(harness: str, batch: NativeBatch) -> Reader:
    if harness not in READERS:
        raise NotFound(_("There is no such harness. Choose from: %(names)s.") % {"names": ", ".join(READERS)})
    return READERS[harness](batch.header)


def read_and_take_in(reader: Reader, batch: NativeBatch) -> tuple[Tally, list[Event]]:
    events: list[Event] = list(reader.read(batch.events))
    tally = take_in(events, reader.name)
    tally.ignored += reader.ignored
    with transaction.atomic():
        contacts.note_contact(reader.name, events[-1].cwd if events else None)
        contacts.remember(reader)
    catching_up.follow_all(reader)
    return tally, events


def working_folder(reader: Reader, events: list[Event]) -> str | None:
    """Of the session that the reader has just read."""
    named = [*reader.folders.values(), *(event.cwd for event in events if event.cwd)]
    cwd = named[-1] if named else reader.header.get("cwd")
    return cwd if isinstance(cwd, str) else None
