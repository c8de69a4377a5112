"""Celery's workers and beat, run as threads of this process."""

import logging
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from celery import Celery
from celery.beat import Scheduler, Service
from celery.worker import state as worker_state
from django.conf import settings
from django.db import DatabaseError, close_old_connections
from django.utils.translation import gettext as _

from dsh_web.core.background import mark_alive, stopping, take_turn, wake
from dsh_web.core.errors import Conflict

logger = logging.getLogger(__name__)

#: Threads for each queue. Model calls mostly wait, and have their own queue so that they cannot starve the ticks.
QUEUES = {"ticks": 3, "models": 32}


class SteadyScheduler(Scheduler):
    """Counts intervals on the monotonic clock, so that setting the time back does not stop the ticks.

    Every task also runs once at the start, not a whole interval later.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.due: dict[str, float] = {}
        super().__init__(*args, **kwargs)

    def tick(self, *args: Any, **kwargs: Any) -> float:
        now = time.monotonic()
        due = [name for name in self.schedule if self.due.get(name, now) <= now]
        for name in due:
            seconds = self.app.conf.beat_schedule[name]["schedule"]
            self.due[name] = now + seconds
            try:
                mark_alive("beat")
                if not settings.REDIS_URL or take_turn(name, seconds):
                    wake(name, **self.schedule[name].options or {})
            except DatabaseError as error:  # no task could do anything now, and the next turn tries again
                logger.warning("Skipped a turn of %s, because the database did not answer: %s", name, error)
            close_old_connections()
        return min(1.0, min(self.due.values()) - now)  # a stop is noticed only between two sleeps


def start_worker(app: Celery, queue: str, threads: int) -> threading.Thread:
    ready = threading.Event()
    # The choice of queues is kept on the app, and is read again at each reconnection. So each worker has a copy.
    own = Celery(app.main, set_as_current=False, fixups=[], changes=dict(app.conf))
    worker = own.WorkController(
        hostname=f"{queue}@dsh-web",
        queues=[queue],
        pool_cls="threads",
        concurrency=threads,
        use_eventloop=False,  # Celery has one loop for a process, and two workers would take each other's messages
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
        ready_callback=lambda _consumer: ready.set(),
    )
    thread = threading.Thread(target=worker.start, name=f"worker-{queue}", daemon=True)
    thread.start()
    ready.wait()
    return thread


class Embedded:
    """A worker for each of these queues, and beat if it is wanted."""

    def __init__(self, app: Celery, queues: dict[str, int], *, beat: bool = True) -> None:
        self.app = app
        self.queues = queues
        self.beat = Service(app, scheduler_cls=SteadyScheduler) if beat else None

    def run(self, when_ready: Callable[[], None]) -> None:
        """As a process of its own, until it is told to stop."""
        if not settings.REDIS_URL:
            raise Conflict(_("Without DSH_WEB_REDIS_URL, `serve` runs the worker and beat itself."))
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        self.start()
        with suppress(KeyboardInterrupt):
            when_ready()
            while not stopping.wait(1):
                pass
        self.stop()

    def start(self) -> None:
        self.app.loader.import_default_modules()
        self.workers = [start_worker(self.app, queue, threads) for queue, threads in self.queues.items()]
        if self.beat:
            threading.Thread(target=self.beat.start, name="beat", daemon=True).start()

    def stop(self) -> None:
        stopping.set()
        if self.beat:
            self.beat.stop()
        # Each must stop itself: closing its connection from here would race with its own read.
        worker_state.should_stop = True  # type: ignore[assignment]
        for worker in self.workers:
            worker.join()
