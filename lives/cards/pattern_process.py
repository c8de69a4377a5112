"""Run as a script by `patterns.py`. It reads patterns and texts as JSON, and prints how each search ended."""

import json
import re
import signal
import sys

SECONDS_EACH = 0.05


def give_up(*_signal: object) -> None:
    raise TimeoutError


def set_alarm(seconds: float) -> None:
    if sys.platform != "win32":  # there, only the limit on the whole process holds
        signal.signal(signal.SIGALRM, give_up)
        signal.setitimer(signal.ITIMER_REAL, seconds)


def search(pattern: str, flags: int, text: str) -> str:
    try:
        set_alarm(SECONDS_EACH)
        found = re.search(pattern, text, flags)
        set_alarm(0)
    except TimeoutError:
        return "slow"
    except (re.error, RecursionError, OverflowError, ValueError):
        set_alarm(0)
        return "invalid"
    return "found" if found else "absent"


if __name__ == "__main__":
    job = json.load(sys.stdin)
    for pattern, flags, text_number in job["searches"]:
        print(search(pattern, flags, job["texts"][text_number]), flush=True)
