"""The pace at which pages follow replies. The server sets it, since only the server sees every page."""

import time

from django.db import connection

from lives.chat.models import Message

#: A page waits this long for each reply that is being written, so that all pages together ask ten times a second.
PAUSE_FOR_EACH_REPLY = 0.1
LONGEST_PAUSE = 2.0
LONGEST_SLEEP = 0.15


def pause_seconds() -> float:
    being_written = Message.objects.filter(state=Message.State.STREAMING).count()
    return min(max(being_written, 1) * PAUSE_FOR_EACH_REPLY, LONGEST_PAUSE)


def wait_for_words(reply: Message, seconds: float) -> None:
    """Returns early when it has words or has ended. The row is asked, since its writer may be another process."""
    wordless = Message.objects.filter(pk=reply.pk, state__in=Message.UNFINISHED, text="")
    sleep = min(seconds / 4, LONGEST_SLEEP)
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        _release_connection()
        time.sleep(sleep)
        if not wordless.exists():
            return


def _release_connection() -> None:
    """Waiting pages must not use up PostgreSQL's pool."""
    if getattr(connection, "pool", None) and not connection.in_atomic_block:
        connection.close()
