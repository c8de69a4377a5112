import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path, *, mode: int = 0o600, durable: bool = True) -> Iterator[BinaryIO]:
    """Readers see the old file or the new one, never a part. `durable` makes that hold through a power cut too."""
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=".dsh-web-", suffix=".tmp")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(descriptor)
        os.chmod(temporary, mode)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise


def write_atomically(path: Path, content: str | bytes, *, mode: int = 0o600, durable: bool = True) -> None:
    with replacing(path, mode=mode, durable=durable) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def write_if_changed(path: Path, content: bytes) -> None:
    """For a file that is made again and again from something else."""
    if not (path.exists() and path.read_bytes() == content):
        write_atomically(path, content, durable=False)


def keep_copy(path: Path) -> Path:
    copy = path.with_name(f"{path.name}.{datetime.now(UTC):%Y%m%dT%H%M%S%f}.bak")
    write_atomically(copy, path.read_bytes())
    return copy
