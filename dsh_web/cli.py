"""The command line: `dsh-web X` and `python manage.py X`."""

import os
import sys

from dsh_web import __version__

USAGE = """\
usage: dsh-web COMMAND [--help]

  serve     Run the app: pages, API and ticks
  open      Print and open a new sign-in link
  status    Show the present reading and the health of each part
  connect   Wire a harness to this app
  lives     List, import or export digital lives
  token     Create or revoke an API token

`dsh-web help` lists Django's own commands too."""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"]):
        print(USAGE)
    elif arguments in (["--version"], ["version"]):
        print(__version__)
    else:
        run_django(arguments)


def run_django(arguments: list[str]) -> None:
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    # Not setdefault: a Django developer's shell often names their own project's settings.
    os.environ["DJANGO_SETTINGS_MODULE"] = "dsh_web.settings"
    try:
        import dsh_web.settings  # noqa: F401
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"dsh-web: {error}")
    execute_from_command_line(["dsh-web", *arguments])
