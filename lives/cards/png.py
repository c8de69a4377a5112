"""The chunks of a PNG file. Its pixels are stepped over, so a huge picture costs no memory."""

import logging
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.translation import gettext as _

from dsh_web.core import limits
from dsh_web.core.documents import Unreadable
from dsh_web.core.errors import TooLarge

logger = logging.getLogger(__name__)

SIGNATURE = b"\x89PNG\r\n\x1a\n"
TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
LAST_CHUNK = b"IEND"
HEADER = struct.Struct(">I4s")
CHECKSUM_BYTES = 4
MOST_CHUNKS = 100_000
LONGEST_KEY = 79


@dataclass(frozen=True)
class TextChunk:
    kind: bytes
    key: str
    rest: bytes

    def text(self) -> bytes:
        """Raises ValueError or zlib.error if it is damaged."""
        if self.kind == b"tEXt":
            return self.rest
        if self.kind == b"zTXt":
            return _unpack(self.rest[1:])
        _language, _translated_key, text = self.rest[2:].split(b"\0", 2)
        is_packed = self.rest[0]
        return _unpack(text) if is_packed else text


def text_chunks(data: bytes, keys: tuple[str, ...]) -> list[TextChunk]:
    """Those with one of the keys, in the file's order. Damage after one of them is passed over."""
    found = []
    try:
        for kind, start, end in _chunks(data):
            if kind in TEXT_CHUNKS:
                key, _nul, rest = data[start + HEADER.size : end - CHECKSUM_BYTES].partition(b"\0")
                name = key[:LONGEST_KEY].decode("latin-1").lower()
                if name in keys and rest:
                    found.append(TextChunk(kind, name, rest))
    except Unreadable:
        if not found:
            raise
        logger.info("A PNG file is damaged after its card, which was read")
    return found


def without_text(data: bytes) -> bytes:
    """Pillow refuses a picture whose text is long."""
    return SIGNATURE + b"".join(data[start:end] for kind, start, end in _chunks(data) if kind not in TEXT_CHUNKS)


def _chunks(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    """Each chunk's kind, and where it starts and ends."""
    start = len(SIGNATURE)
    for _number in range(MOST_CHUNKS):
        if start + HEADER.size > len(data):
            break
        length, kind = HEADER.unpack_from(data, start)
        end = start + HEADER.size + length + CHECKSUM_BYTES
        if not kind.isalpha() or (end - CHECKSUM_BYTES > len(data)):
            break
        yield kind, start, end
        if kind == LAST_CHUNK:
            return
        start = end
    raise Unreadable(_("The PNG file is damaged, or its text is too large."))


def _unpack(packed: bytes) -> bytes:
    text = zlib.decompressobj().decompress(packed, limits.UPLOAD_BYTES + 1)
    if len(text) > limits.UPLOAD_BYTES:
        raise TooLarge(_("It is larger than the limit of %(limit)d MB.") % {"limit": limits.UPLOAD_BYTES // 2**20})
    return text
