"""Taking in a harness's own events, as they happen."""

from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import AliasChoices, BaseModel, Field, field_validator

from dsh_web.core.errors import NotFound
from dsh_web.harness import catching_up
from dsh_web.harness.events import Event, Tally, check_batch, take_in
from dsh_web.harness.models import Contact
from dsh_web.harness.readers.registry import READERS


class NativeBatch(BaseModel):
    header: dict[str, Any] = Field({}, validation_alias=AliasChoices("header", "session"))
    events: list[Any]

    @field_validator("events", mode="before")
    @classmethod
    def _within_limit(cls, events: Any) -> Any:
        check_batch(events)
        return events


def take_in_native(harness: str, batch: NativeBatch) -> tuple[Tally, list[Event]]:
    if harness not in READERS:
        raise NotFound(_("There is no such harness. Choose from: %(names)s.") % {"names": ", ".join(READERS)})
    reader = READERS[harness](batch.header)
    events = list(reader.read(batch.events))
    tally = take_in(events, harness)
    tally.ignored += reader.ignored
    heard: dict[str, Any] = {"at": timezone.now()} | ({"cwd": events[-1].cwd or ""} if events else {})
    with transaction.atomic():
        reader.remember_own_calls()
        Contact.objects.update_or_create(harness=harness, defaults=heard)
    for path in reader.logs():
        catching_up.follow(harness, path)
    return tally, events
