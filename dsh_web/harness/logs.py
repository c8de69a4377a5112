"""Reading the harnesses' logs from disk, a line at a time."""

import io
import logging
import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

import zstandard
from django.conf import settings
from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.text import parse_json
from dsh_web.harness.events import Event
from dsh_web.harness.readers.dsh import DshReader, inherited_count
from voice.diary import adopted_id, known_ids

logger = logging.getLogger(__name__)

LONGEST_LINE = 32 * 2**20
GENERATION = re.compile(r"session(?:\.v(\d+))?\.jsonl(\.zstd)?")


def lines_of(file: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Each line and its size. Of one that is too long only the end is given, which no parser will take."""
    size = 0
    while line := file.readline(LONGEST_LINE):
        size += len(line)
        if len(line) < LONGEST_LINE or line.endswith(b"\n"):
            yield line, size
            size = 0


def batches(events: Iterable[Event], size: int = limits.BATCH_EVENTS // 4) -> Iterator[list[Event]]:
    pending = iter(events)
    while batch := list(islice(pending, size)):
        yield batch


def without_adopted(events: list[Event]) -> list[Event]:
    """Less the reasoning of minutes that one of the plugin's day files has covered."""
    minutes = {event.id: adopted_id(event.at) for event in events if event.kind == "reasoning" and event.at}
    covered = known_ids(list(minutes.values())) if minutes else set()
    return [event for event in events if minutes.get(event.id) not in covered]


def session_logs(session: str | None = None) -> list[Path]:
    """Of each DeepSeek Harness session, or of this one, the log of the highest generation. Oldest first."""
    found = []
    for folder in (settings.DSH_HOME / "sessions").glob("*/*/"):
        if session in (None, folder.name):
            names = [(match, path) for path in folder.glob("session*") if (match := GENERATION.fullmatch(path.name))]
            ranked = sorted((int(match[1] or 0), bool(match[2]), path) for match, path in names if path.is_file())
            found += [path for _generation, _packed, path in ranked[-1:]]
    return sorted(found, key=os.path.getmtime)


class LogFile:
    """JSON lines, plain or compressed. All that is readable is given, and `damage` then says what was not."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.damage = ""
        #: Where a later reading can go on: after the last whole line, or the last whole frame if it is compressed.
        self.offset = 0

    def natives(self, start: int = 0) -> Iterator[Any]:
        self.offset = start
        try:
            with self.path.open("rb") as raw:
                raw.seek(start)
                frames = _Frames(raw) if self.path.suffix in (".zstd", ".zst") else None
                for line, size in lines_of(io.BufferedReader(frames) if frames else raw):
                    if line.endswith(b"\n"):
                        self.offset = frames.whole_until if frames else self.offset + size
                    try:
                        if line.strip():
                            yield parse_json(line)
                    except ValueError as error:
                        logger.debug("Skipped a line of %s: %s", self.path, error)
                        self.damage = _("It is cut off or damaged. All that could be read was taken.")
                if frames:
                    self.offset = frames.whole_until
        except zstandard.ZstdError as error:
            logger.info("Stopped reading %s: %s", self.path, error)
            self.damage = _("It is cut off or damaged. All that could be read was taken.")
        except OSError as error:
            logger.info("Cannot read %s: %s", self.path, error)
            self.damage = str(error.strerror)


class SessionLog(LogFile):
    """One DeepSeek Harness session."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        first = next(self.natives(), None)
        self.header: dict[str, Any] = {}
        if isinstance(first, dict) and first.get("type") == "session":
            self.header = first
        self.reader = DshReader(self.header)
        if not isinstance(self.header.get("cwd"), str):
            self.header = {}
            self.damage = self.damage or _("Its first line does not say which folder it belongs to.")

    def events(self) -> Iterator[Event]:
        return self.reader.read(self.own_natives())

    def own_natives(self, start: int = 0) -> Iterator[Any]:
        """Without what a fork has from its parent."""
        if self.header:
            opens_with_parent = self.header.get("isSeeded") and not start
            skipped = inherited_count(self.natives()) if opens_with_parent else 0
            yield from islice(self.natives(start), skipped, None)


class _Frames(io.RawIOBase):
    """The log is many zstd frames. The library's own reader ends quietly at a cut, which we have to report."""

    def __init__(self, raw: IO[bytes]) -> None:
        self.raw = raw
        self.packed = b""
        self.plain = memoryview(b"")
        self.codec = zstandard.ZstdDecompressor()
        self.frame: Any = None
        self.whole_until = raw.tell()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self.plain:
            packed = self.packed or self.raw.read(1024)  # little at a time, since it may grow 30,000-fold
            if not packed:
                if self.frame:
                    raise zstandard.ZstdError("the last frame is cut off")
                return 0
            self.frame = self.frame or self.codec.decompressobj()
            self.plain = memoryview(self.frame.decompress(packed))
            self.packed = b""
            if self.frame.eof:
                self.packed = self.frame.unused_data
                self.frame = None
                self.whole_until = self.raw.tell() - len(self.packed)
        size = min(len(buffer), len(self.plain))
        buffer[:size] = self.plain[:size]
        self.plain = self.plain[size:]
        return size
