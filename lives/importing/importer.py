"""Storing what was read. One bad file never stops the rest, and a second run changes nothing."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dsh_web.core.documents import Unreadable
from dsh_web.core.errors import Problem, from_validation
from dsh_web.core.text import storable
from lives import identity
from lives.importing import files
from lives.importing.drafts import DETAILS, Draft, NotAPersona, details_of, text
from lives.importing.plugin_records import from_record
from lives.models import Life
from lives.records import save_life

STATES = {
    "imported": gettext_lazy("imported"),
    "unchanged": gettext_lazy("unchanged"),
    "skipped": gettext_lazy("skipped"),
    "failed": gettext_lazy("failed"),
}


@dataclass(frozen=True)
class Outcome:
    source: str
    state: str
    #: The life's id, or the reason.
    detail: str
    note: str = ""

    @property
    def label(self) -> str:
        return str(STATES[self.state])


class Importer:
    def __init__(self, *, dry: bool = False) -> None:
        self.dry = dry
        self.counts: Counter[str] = Counter()
        #: How many have wanted each id, so that a thousand namesakes do not each count from one.
        self._tried: Counter[str] = Counter()

    @property
    def summary(self) -> str:
        """Scripts read this line, so it is never translated."""
        return ", ".join(f"{self.counts[state]} {state}" for state in STATES)

    def from_path(self, path: Path) -> Iterator[Outcome]:
        def read() -> bytes:
            size = path.stat().st_size
            if not path.is_file():
                raise NotAPersona(_("It is not a regular file."))
            files.check_file(path, size)
            return path.read_bytes()

        return self._from_file(path, read, path.parent)

    def from_upload(self, name: str, data: bytes) -> Iterator[Outcome]:
        def read() -> bytes:
            files.check_file(PurePath(name), len(data))
            return data

        return self._from_file(PurePath(name), read)

    def from_records(self, source: str, records: list[Any], beside: Path | None = None) -> Iterator[Outcome]:
        for number, record in enumerate(records, 1):
            name = text(record.get("id")) if isinstance(record, dict) else ""
            yield self.take(f"{source}: {name[:64] or number}", partial(from_record, record, beside))

    def take(self, source: str, read: Callable[[], Draft]) -> Outcome:
        try:
            draft = read()
            return replace(self._outcome(source, *self.store(draft)), note=draft.note)
        except ValidationError as error:
            return self._refusal(source, from_validation(error))
        except IntegrityError:
            return self._refusal(source, Problem(_("Another life has this ID.")))
        except Problem as problem:
            return self._refusal(source, problem)

    def _from_file(self, name: PurePath, read: Callable[[], bytes], beside: Path | None = None) -> Iterator[Outcome]:
        try:
            data = read()
            records = files.read_records(data) if name.suffix.lower() in files.SETTINGS else None
        except OSError as error:
            yield self._refusal(str(name), Unreadable(error.strerror))
        except Problem as problem:
            yield self._refusal(str(name), problem)
        else:
            if name.suffix.lower() == ".zip":
                yield from self._from_archive(name, data)
            elif records:
                yield from self.from_records(str(name), records, beside)
            else:
                yield self.take(str(name), partial(files.read_persona, name, data))

    def _from_archive(self, name: PurePath, data: bytes) -> Iterator[Outcome]:
        try:
            for member, read in files.members_of(data):
                yield from self._from_file(name / member, read)
        except Problem as problem:
            yield self._refusal(str(name), problem)

    def store(self, draft: Draft) -> tuple[str, str]:
        """Whether it was `imported` or `unchanged`, and under which id."""
        life, wish = draft.life, draft.life.id
        if earlier := Life.objects.filter(origin=draft.origin).order_by().first():
            return self._update(earlier, draft)
        namesake = Life.objects.filter(pk=wish, name=life.name).first()
        if namesake and (namesake.agent == life.agent if life.agent else _holds(namesake.identity_path, draft)):
            return self._update(namesake, draft)
        while not _is_free(life.id, draft):
            self._tried[wish] += 1
            life.id = f"{wish[:56]}-{self._tried[wish] + 1}"
        life.origin = draft.origin
        life.origin_details = details_of(life)
        return "imported", life.id if self.dry else save_life(life, draft.persona).id

    def _update(self, present: Life, draft: Draft) -> tuple[str, str]:
        """The same persona has come again. Its other fields follow the file, unless they were edited here."""
        offered = details_of(draft.life)
        if offered in (present.origin_details, details_of(present)):
            return "unchanged", present.id
        if present.origin_details != details_of(present):
            differing = [name for name in DETAILS if getattr(present, name) != getattr(draft.life, name)]
            labels = ", ".join(str(Life._meta.get_field(name).verbose_name) for name in differing)  # type: ignore[union-attr]
            message = _("@%(id)s is here already, and was left as you have it. The file differs in: %(fields)s.")
            raise NotAPersona(message % {"id": present.id, "fields": labels})
        for name in DETAILS:
            setattr(present, name, getattr(draft.life, name))
        present.origin_details = offered
        return "imported", present.id if self.dry else save_life(present).id

    def _refusal(self, source: str, problem: Problem) -> Outcome:
        return self._outcome(source, "skipped" if isinstance(problem, NotAPersona) else "failed", str(problem))

    def _outcome(self, source: str, state: str, detail: str) -> Outcome:
        self.counts[state] += 1
        return Outcome(storable(source), state, storable(detail))


def _holds(path: Path, draft: Draft) -> bool:
    with suppress(identity.IdentityError):
        return identity.read_identity(path) == draft.persona
    return False


def _is_free(life_id: str, draft: Draft) -> bool:
    """A managed file with no life yet is the plugin's, and another persona's unless it says the same."""
    path = identity.managed_path(life_id)
    taken = not draft.life.agent and path.exists() and not _holds(path, draft)
    return not taken and not Life.objects.filter(pk=life_id).exists()
