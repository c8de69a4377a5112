"""What our management commands share."""

import argparse
import os
import re
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError, OperationalError, connection
from django.utils.translation import gettext as _

from dsh_web import __version__
from dsh_web.core.errors import Problem, from_validation
from dsh_web.core.language import saved_language
from dsh_web.core.schema import bring_up_to_date
from dsh_web.core.storage import read_without_side_files
from dsh_web.core.text import one_line


def add_yes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", default=argparse.SUPPRESS, help="answer yes to any question")


class Command(BaseCommand):
    """Works on a fresh data folder, speaks the saved language, and fails in one line."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        *("--verbosity", "--settings", "--pythonpath", "--traceback", "--no-color", "--force-color", "--version")
    }

    def get_version(self) -> str:
        return __version__

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        add_yes(parser)
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.yes = options.get("yes", False)
        try:
            read_without_side_files()
            bring_up_to_date()
            with saved_language():
                return super().execute(*args, **options)
        except ValidationError as error:
            raise CommandError(from_validation(error)) from error
        except (Problem, OSError, OperationalError) as error:
            raise CommandError(one_line(str(error))) from error
        except DatabaseError as error:
            if getattr(error.__cause__, "sqlite_errorname", "") not in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
                raise
            message = _("%(path)s is damaged. Move it away, with its -wal and -shm files, and restore a backup.")
            raise CommandError(message % {"path": connection.settings_dict["NAME"]}) from error

    def say(self, text: str = "") -> None:
        self.stdout.write(text)
        self.stdout.flush()

    def confirm(self, question: str) -> bool:
        """Asked only on a terminal. Elsewhere the answer is no, unless --yes was given."""
        if self.yes or not (sys.stdin.isatty() and sys.stdout.isatty()):
            return bool(self.yes)
        try:
            return input(f"{question} [y/N] ").strip().lower() in ("y", "yes", "是")
        except EOFError:
            return False

    def warn(self, text: str) -> None:
        self.stderr.write(text, self.style.WARNING)


def own_program() -> list[str]:
    """How to start this installation, whatever the PATH of the shell that does it."""
    script = shutil.which("dsh-web", path=sysconfig.get_path("scripts"))
    # Forward slashes suit every shell on Windows. Git Bash would drop backslashes.
    return [Path(script).as_posix()] if script else [Path(sys.executable).as_posix(), "-m", "dsh_web"]


def shell_line(words: list[str]) -> str:
    if sys.platform != "win32":
        return shlex.join(words)
    # Double quotes suit cmd, PowerShell and Git Bash alike. A user's folder may be O'Neil or R&D, with no space in it.
    return " ".join(word if re.fullmatch(r"[\w./:-]+", word) else f'"{word}"' for word in words)


def command_line(*arguments: str) -> str:
    """One of our commands, fit to be pasted into another terminal."""
    home = os.environ.get("DSH_HOME")
    prefix = ""
    if home and sys.platform != "win32":
        folder = os.path.abspath(os.path.expanduser(home))
        prefix = f"DSH_HOME={shlex.quote(folder)} "
    return prefix + shell_line([*own_program(), *arguments])
