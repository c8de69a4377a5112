"""Starting the program from a process that has its libraries imported, which is half of what a start costs.

Each start is still a new process, which reads its own settings, sets Django up and can be killed.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path


class Forked:
    """The part of `subprocess.Popen` that the tests use. `streams` are the files for stdin, stdout and stderr."""

    def __init__(self, arguments, streams, env, cwd):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(["tests.support.warmed"])
        self.process = context.Process(target=_become_the_program, args=(arguments, streams, env, cwd))
        self.process.start()
        self.pid = self.process.pid

    def poll(self):
        return self.process.exitcode

    def wait(self, timeout=None):
        self.process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("dsh-web", timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.process.kill()


def run_forked(arguments, stdin, env, cwd):
    """As `subprocess.run` does, with the output captured as text."""
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        for path, text in zip(streams, (stdin, "", ""), strict=True):
            path.write_text(text, "utf-8")
        code = Forked(arguments, streams, env, cwd).wait()
        return subprocess.CompletedProcess(arguments, code, *(path.read_text("utf-8") for path in streams[1:]))


def _become_the_program(arguments, streams, env, cwd):
    import tests.support.warmed  # noqa: F401  (the fork server would keep quiet about a failed import)
    from dsh_web.cli import main

    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR | os.O_APPEND), number)
    sys.stdin = os.fdopen(0, encoding="utf-8")
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    sys.argv = ["dsh-web", *arguments]
    main()
