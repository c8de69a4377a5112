"""Comparing folders by their components. A remote workspace's path may be another system's."""

import os
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from django.conf import settings


def pure(path: str) -> PurePath:
    return PureWindowsPath(path) if PureWindowsPath(path).drive else PurePosixPath(os.path.normpath(path))


def real(path: str | Path) -> str:
    return os.path.realpath(os.path.expanduser(path))


def spellings(path: str) -> list[PurePath]:
    """A folder as it was given and, if it is one of this machine's, with its links resolved."""
    return [pure(path), pure(os.path.realpath(path))] if os.path.isabs(path) else [pure(path)]


def is_off_limits(path: str) -> bool:
    """Where someone starts a program without meaning it as their project."""
    folder = Path(path)
    return folder == folder.parent or folder == Path(real("~")) or folder.is_relative_to(settings.BASE_DIR)
