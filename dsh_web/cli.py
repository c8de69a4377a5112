"""The command line: `dsh-web X` and `python manage.py X`."""

import gc
import io
import os
import sys

from dsh_web import __version__

USAGE = """\
usage: dsh-web COMMAND [--help]

  serve     Run the app: pages, API and ticks
  open      Print and open a new sign-in link
  status    Show the present reading and the health of each part
  connect   Wire a harness to this app
  adopt     Take over the three plugins' data, or a harness's past sessions
  lives     List, import or export digital lives
  token     Create or revoke an API token
  backup    Write everything stored to one file
  restore   Read such a file back
  worker    Run the tasks, when Redis is set
  beat      Send the ticks, when Redis is set
  hook      What Claude Code and Codex run for each hook

`dsh-web help` lists Django's own commands too."""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"]):
        print(USAGE)
    elif arguments in (["--version"], ["version"]):
        print(__version__)
    elif arguments[0] == "hook":
        from dsh_web import hook

        hook.main(arguments[1:])
    elif arguments[0] == "status-line":
        from dsh_web import status_line

        status_line.main()
    elif arguments[0] == "mcp-relay":
        from dsh_web import mcp_relay

        mcp_relay.main(arguments[1:])
    else:
        run_django(arguments)


def run_django(arguments: list[str]) -> None:
    gc.disable()  # what is imported lives to the end, and looking for garbage in it takes a third of a short command
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    for stream in (sys.stdout, sys.stderr):  # on Windows, a pipe would get the local code page
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Not setdefault: a Django developer's shell often names their own project's settings.
    os.environ["DJANGO_SETTINGS_MODULE"] = "dsh_web.settings"
    try:
        import dsh_web.settings  # noqa: F401
    except (ImproperlyConfigured, OSError) as error:
        sys.exit(f"dsh-web: {error}")
    else:
        django.setup()
    finally:
        gc.freeze()
        gc.enable()
    try:
        execute_from_command_line(["dsh-web", *arguments])
    except KeyboardInterrupt:
        sys.exit(130)
