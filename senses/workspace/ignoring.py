"""What git would ignore in a folder."""

import logging
import os
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pathspec import GitIgnoreSpec

logger = logging.getLogger(__name__)

SKIPPED = (".git", ".dsh", "node_modules", ".venv", "venv", "__pycache__", ".cache", "dist", "build", "target")
LARGEST_FILE = 2**20
#: The library's patterns also match all that lies below a match, where git decides anew for each folder on its
#: way down. So both a pattern and a path get this last part, which no real name can be.
END = "\0"
WILDCARDS = re.compile(r"\[.*\]|\\.|[*?\[\]/\\]")


@dataclass(frozen=True)
class Rule:
    ignores: bool
    folders_only: bool
    #: It has no slash, and so goes by the name alone, at any depth.
    by_name: bool
    pattern: re.Pattern[str]
    #: Text that is in the name of all that it matches, and text that is in the path of their folders.
    hint: str
    folder_hint: str

    def matches(self, path: str, name: str, *, is_folder: bool) -> bool:
        if self.hint not in name or (self.folders_only and not is_folder):
            return False
        subject = name if self.by_name else path
        return bool(self.pattern.match(f"{subject}/{END}"))


class IgnoreFile:
    """Trying each rule on each file would take longer than the walk, so a rule's plain text is looked for first."""

    def __init__(self, text: str) -> None:
        self.rules = [rule for line in reversed(text.split("\n")) if (rule := _rule(line.removesuffix("\r")))]
        self.for_files = [rule for rule in self.rules if rule.ignores and not rule.folders_only]

    def suspects(self, folder: str, names: list[str]) -> set[str]:
        joined = "/".join(names)
        within_reach = [rule for rule in self.for_files if rule.hint in joined and rule.folder_hint in folder]
        return {
            name
            for rule in within_reach
            for name in names
            if rule.hint in name and rule.matches(folder + name, name, is_folder=False)
        }

    def verdict(self, path: str, name: str, *, is_folder: bool) -> bool | None:
        for rule in self.rules:
            if rule.hint in name and rule.matches(path, name, is_folder=is_folder):
                return rule.ignores
        return None


@dataclass(frozen=True)
class Ignores:
    """The rules in force in one folder. Its `path` is from the root, and ends in a slash unless it is empty."""

    path: str = ""
    #: Each with the length of its own folder's path. The deepest is first.
    files: tuple[tuple[int, IgnoreFile], ...] = ()

    @classmethod
    def at_root(cls, root: Path) -> "Ignores":
        """Not those of its parents: a dotfiles repository in the home folder often ignores everything below it."""
        return cls().with_file(root / ".git" / "info" / "exclude")

    def with_file(self, file: str | Path) -> "Ignores":
        if not os.path.isfile(file) or os.path.islink(file):
            return self
        try:
            with open(file, encoding="utf-8-sig", errors="surrogateescape", newline="") as opened:
                rules = _parsed(opened.read(LARGEST_FILE))
        except OSError as error:
            logger.warning("%s cannot be read, so it ignores nothing: %s", file, error.strerror)
            return self
        return Ignores(self.path, ((len(self.path), rules), *self.files))

    def inside(self, name: str) -> "Ignores":
        return Ignores(f"{self.path}{name}/", self.files)

    def ignores(self, name: str, *, is_folder: bool) -> bool:
        if is_folder and name in SKIPPED:
            return True
        for depth, file in self.files:
            verdict = file.verdict(self.path[depth:] + name, name, is_folder=is_folder)
            if verdict is not None:
                return verdict
        return False

    def suspects(self, names: list[str]) -> set[str]:
        """Of these files' names, the few that a rule matches. A later rule may still bring one back."""
        return {name for depth, file in self.files for name in file.suspects(self.path[depth:], names)}


def is_ignored(root: Path, path: Path) -> bool:
    """Whether it, or a folder between the root and it, is."""
    rules = Ignores.at_root(root)
    folder = root
    for name in path.relative_to(root).parts:
        rules = rules.with_file(folder / ".gitignore")
        folder /= name
        if rules.ignores(name, is_folder=folder.is_dir()):
            return True
        rules = rules.inside(name)
    return False


def _longest_text(glob: str) -> str:
    return max(WILDCARDS.split(glob), key=len)


@lru_cache(maxsize=256)
def _parsed(text: str) -> IgnoreFile:
    return IgnoreFile(text)


def _rule(line: str) -> Rule | None:
    glob = line.removeprefix("!").rstrip(" ") + (" " if line.endswith("\\ ") else "")
    folders_only = glob.endswith("/")
    glob = glob.removesuffix("/")
    by_name = "/" not in glob
    if not glob or line.startswith("#"):
        return None
    try:
        whole_path = re.sub(r"(?:^|(?<=/))\*\*$", "**/*", glob).lstrip("/")
        [pattern] = GitIgnoreSpec.from_lines([f"/{whole_path}/{END}"]).patterns
    except (ValueError, re.error):
        logger.info("The ignore rule %r is not valid, and matches nothing.", line)
        return None
    if pattern.regex is None:
        return None
    folder_glob, _slash, name_glob = glob.rpartition("/")
    return Rule(
        ignores=not line.startswith("!"),
        folders_only=folders_only,
        by_name=by_name,
        pattern=pattern.regex,
        hint=_longest_text(name_glob),
        folder_hint=_longest_text(folder_glob),
    )
