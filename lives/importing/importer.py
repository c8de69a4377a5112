"""Storing what was read. One bad file never stops the rest, and a second run changes nothing."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dsh_web.core.documents import Unreadable
from dsh_web.core.errors import Problem, from_validation
from dsh_web.core.text import storable
from dsh_web.core.tokens import owner
from lives import identity
from lives.cards import contents, memories
from lives.cards.updating import update_card
from lives.importing import files
from lives.importing.drafts import DETAILS, Draft, NotAPersona, details_of, text
from lives.importing.new_lives import store_new
from lives.importing.plugin_records import from_record
from lives.models import Life
from lives.records import save_life

logger = logging.getLogger(__name__)

#: How many are looked up and stored together.
BATCH = 250
#: A batch also ends when its cards hold this much, since a small file can unpack to a large card.
BATCH_BYTES = 20 * 2**20
Item = TypeVar("Item")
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


@dataclass(frozen=True)
class Reading:
    """One persona of a file, or the reason why there is none."""

    source: str
    result: Draft | Problem

    @property
    def size(self) -> int:
        if isinstance(self.result, Draft) and self.result.contents:
            return self.result.contents.size
        return 0


class Importer:
    def __init__(self, *, dry: bool = False, memory: bool = False, account: User | None = None) -> None:
        self.dry = dry
        #: Whether the lives that it adds remember.
        self.memory = memory
        #: Whose the private memories in a card become. Without one, they are the owner's.
        self.account = account
        self.counts: Counter[str] = Counter()
        #: How many have wanted each id, so that a thousand namesakes do not each count from one.
        self._tried: Counter[str] = Counter()

    @property
    def summary(self) -> str:
        """Scripts read this line, so it is never translated."""
        return ", ".join(f"{self.counts[state]} {state}" for state in STATES)

    def from_path(self, path: Path) -> Iterator[Outcome]:
        return self._store_all(_read_path(path))

    def from_paths(self, paths: Iterable[Path]) -> Iterator[tuple[int, Outcome]]:
        """Each outcome comes with the number of its file, counted from 1."""
        numbered = ((number, reading) for number, path in enumerate(paths, 1) for reading in _read_path(path))
        for batch in _batches(numbered, lambda pair: pair[1].size):
            numbers, readings = zip(*batch, strict=True)
            yield from zip(numbers, self._store_all(readings), strict=True)

    def from_upload(self, name: str, data: bytes) -> Iterator[Outcome]:
        return self.from_uploads([(name, data)])

    def from_uploads(self, uploads: Iterable[tuple[str, bytes]]) -> Iterator[Outcome]:
        return self._store_all(reading for name, data in uploads for reading in _read_upload(name, data))

    def from_records(self, source: str, records: list[Any], beside: Path | None = None) -> Iterator[Outcome]:
        return self._store_all(_read_records(source, records, beside))

    def take(self, source: str, read: Callable[[], Draft]) -> Outcome:
        return self._store_one(_reading(source, read))

    def _store_all(self, readings: Iterable[Reading]) -> Iterator[Outcome]:
        for batch in _batches(readings, lambda reading: reading.size):
            drafts = [reading.result for reading in batch if isinstance(reading.result, Draft)]
            stored = self._store_together(drafts)
            for reading in batch:
                draft = reading.result
                if isinstance(draft, Draft) and stored.get(draft.life.id) is draft:
                    self._bring_back_memories(draft)
                    yield replace(self._outcome(reading.source, "imported", draft.life.id), note=draft.note)
                else:
                    yield self._store_one(reading)

    def _store_together(self, drafts: list[Draft]) -> dict[str, Draft]:
        """Returns those that were stored, by id."""
        if self.dry:
            return {}
        new = _plainly_new(drafts)
        for draft in new:
            draft.life.memory = self.memory or draft.has_memories
        stored = store_new(new)
        return {draft.life.id: draft for draft in new if draft.life.id in stored}

    def _store_one(self, reading: Reading) -> Outcome:
        if isinstance(reading.result, Problem):
            return self._refusal(reading.source, reading.result)
        try:
            state, life_id = self.store(reading.result)
        except ValidationError as error:
            return self._refusal(reading.source, from_validation(error))
        except IntegrityError:
            return self._refusal(reading.source, Problem(_("Another life has this ID.")))
        except Problem as problem:
            return self._refusal(reading.source, problem)
        return replace(self._outcome(reading.source, state, life_id), note=reading.result.note)

    def store(self, draft: Draft) -> tuple[str, str]:
        """Whether it was `imported` or `unchanged`, and under which id."""
        life = draft.life
        wish = life.id
        if earlier := Life.objects.filter(origin__in=draft.origins).order_by().first():
            return self._update(earlier, draft)
        namesake = Life.objects.filter(pk=wish, name=life.name).first()
        if namesake and _has_same_identity(namesake, draft):
            return self._update(namesake, draft)
        while not _is_free(life.id, draft):
            self._tried[wish] += 1
            life.id = f"{wish[:56]}-{self._tried[wish] + 1}"
        life.memory = self.memory or draft.has_memories
        life.origin = draft.origin
        life.origin_details = details_of(life)
        if not self.dry:
            with transaction.atomic():
                save_life(life, draft.persona)
                if draft.contents:
                    contents.store(life, draft.contents)
            self._bring_back_memories(draft)
        return "imported", life.id

    def _bring_back_memories(self, draft: Draft) -> None:
        if draft.contents and draft.has_memories:
            draft.add_note(memories.bring_back(draft.life, draft.contents.memories, self.account or owner()))

    def _update(self, present: Life, draft: Draft) -> tuple[str, str]:
        if draft.has_memories:  # or a second import would bring back what was forgotten since
            draft.add_note(_("Its memories were left out, because this life is here already."))
        has_new_card = update_card(present, draft, dry=self.dry)
        try:
            state, life_id = self._update_details(present, draft)
        except NotAPersona:
            if not has_new_card:
                raise
            draft.add_note(_("Only its card was updated. Its other fields were left as you have them."))
            return "imported", present.id
        return "imported" if has_new_card else state, life_id

    def _update_details(self, present: Life, draft: Draft) -> tuple[str, str]:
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
        if not self.dry:
            save_life(present)
        return "imported", present.id

    def _refusal(self, source: str, problem: Problem) -> Outcome:
        state = "skipped" if isinstance(problem, NotAPersona) else "failed"
        logger.debug("Importing %r: %s: %s", source, state, problem)
        return self._outcome(source, state, str(problem))

    def _outcome(self, source: str, state: str, detail: str) -> Outcome:
        self.counts[state] += 1
        return Outcome(storable(source), state, storable(detail))


def _batches(items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if len(batch) == BATCH or size > BATCH_BYTES:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def _read_path(path: Path) -> Iterator[Reading]:
    def read() -> bytes:
        size = path.stat().st_size
        if not path.is_file():
            raise NotAPersona(_("It is not a regular file."))
        files.check_file(path, size)
        return path.read_bytes()

    return _read_file(path, read, path.parent)


def _read_upload(name: str, data: bytes) -> Iterator[Reading]:
    def read() -> bytes:
        files.check_file(PurePath(name), len(data))
        return data

    return _read_file(PurePath(name), read)


def _read_file(name: PurePath, read: Callable[[], bytes], beside: Path | None = None) -> Iterator[Reading]:
    source = str(name)
    suffix = name.suffix.lower()
    try:
        data = read()
        if suffix == ".zip":
            for member, read_member in files.members_of(data):
                yield from _read_file(name / member, read_member)
        elif suffix in files.SETTINGS:
            yield from _read_records(source, files.read_records(data), beside)
        else:
            yield _reading(source, partial(files.read_persona, name, data))
    except OSError as error:
        yield Reading(source, Unreadable(error.strerror))
    except Problem as problem:
        yield _refused(source, problem)


def _read_records(source: str, records: list[Any], beside: Path | None) -> Iterator[Reading]:
    for number, record in enumerate(records, 1):
        name = text(record.get("id")) if isinstance(record, dict) else ""
        yield _reading(f"{source}: {name[:64] or number}", partial(from_record, record, beside))


def _reading(source: str, read: Callable[[], Draft]) -> Reading:
    try:
        return Reading(source, read())
    except ValidationError as error:
        return Reading(source, from_validation(error))
    except Problem as problem:
        return _refused(source, problem)


def _refused(source: str, problem: Problem) -> Reading:
    # Its traceback would keep the file's bytes in memory until the batch is stored.
    problem.__context__ = None
    return Reading(source, problem.with_traceback(None))


def _plainly_new(drafts: list[Draft]) -> list[Draft]:
    """Those that share no id and no origin with a stored life or an earlier draft, and need a managed file."""
    stored = Life.objects.order_by()
    ids = set(stored.filter(pk__in=[draft.life.id for draft in drafts]).values_list("pk", flat=True))
    offered = [origin for draft in drafts for origin in draft.origins]
    origins = set(stored.filter(origin__in=offered).values_list("origin", flat=True))
    new = []
    for draft in drafts:
        if not draft.life.agent and draft.life.id not in ids and origins.isdisjoint(draft.origins):
            new.append(draft)
        ids.add(draft.life.id)
        origins.add(draft.origin)
    return new


def _has_same_identity(life: Life, draft: Draft) -> bool:
    if draft.life.agent:
        return life.agent == draft.life.agent
    if draft.is_only_lore and draft.contents and contents.stored_digest(life) != draft.contents.digest:
        return False
    return _holds(life.identity_path, draft)


def _holds(path: Path, draft: Draft) -> bool:
    with suppress(identity.IdentityError):
        return identity.read_identity(path) == draft.persona
    return False


def _is_free(life_id: str, draft: Draft) -> bool:
    """A managed file with no life yet is the plugin's, and another persona's unless it says the same."""
    path = identity.managed_path(life_id)
    taken = not draft.life.agent and path.exists() and not _holds(path, draft)
    return not taken and not Life.objects.filter(pk=life_id).exists()
