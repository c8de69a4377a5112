"""Highlighting code in a process of its own.

On some text a lexer's pattern runs for minutes. It holds the interpreter's lock all the while, and only a process can
be stopped in the middle of one.
"""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from functools import lru_cache

LONGEST = 20_000
BUDGET_SECONDS = 1.0
START_SECONDS = 10
IDLE_SECONDS = 60


class TooSlow(Exception):
    pass


class Highlighter:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: subprocess.Popen[bytes] | None = None
        self.idle: threading.Timer | None = None

    def highlight(self, code: str, language: str) -> str:
        if len(code) > LONGEST:
            return ""
        with self.lock:
            return self._ask(code, language)

    def _ask(self, code: str, language: str) -> str:
        if self.idle:
            self.idle.cancel()
        if self.process is None or self.process.poll() is not None:
            self.process = subprocess.Popen(
                [sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
            _exchange(self.process, ["", "python"], START_SECONDS)
        answer = _exchange(self.process, [code, language], BUDGET_SECONDS)
        self.idle = _after(IDLE_SECONDS, self.process)
        if not answer:
            self.process.wait()
            raise TooSlow
        return str(json.loads(answer))


def _after(seconds: float, process: "subprocess.Popen[bytes]") -> threading.Timer:
    timer = threading.Timer(seconds, process.kill)
    timer.daemon = True
    timer.start()
    return timer


def _exchange(process: "subprocess.Popen[bytes]", request: list[str], seconds: float) -> bytes:
    assert process.stdin and process.stdout  # noqa: PT018
    timer = _after(seconds, process)
    with suppress(OSError):  # it has ended, and then gives no answer either
        process.stdin.write(json.dumps(request).encode() + b"\n")
        process.stdin.flush()
    answer = process.stdout.readline()
    timer.cancel()
    return answer


HIGHLIGHTER = Highlighter()


@lru_cache(maxsize=512)
def highlight(code: str, language: str) -> str:
    """HTML, or nothing where the code should stay plain. Raises TooSlow."""
    return HIGHLIGHTER.highlight(code, language) if language else ""


def _serve() -> None:
    import pygments
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    formatter = HtmlFormatter(nowrap=True, classprefix="code-")
    for line in sys.stdin.buffer:
        code, language = json.loads(line)
        try:
            html = pygments.highlight(code, get_lexer_by_name(language, stripnl=False), formatter)
        except ClassNotFound:
            html = ""
        print(json.dumps(html), flush=True)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        _serve()
