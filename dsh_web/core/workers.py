"""Celery's workers and beat, run as threads of this process."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from celery import Celery
from celery.beat import Scheduler, Service
from django.db import DatabaseError, close_old_connections

from dsh_web.core.background import mark_alive, stopping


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
        if due:
            with suppress(DatabaseError):  # the ticks must go on while the database is away
                mark_alive("beat")
            close_old_connections()
        for name in due:
            self.due[name] = now + self.app.conf.beat_schedule[name]["schedule"]
            self.apply_entry(self.schedule[name])
        return min(1.0, min(self.due.values()) - now)  # a stop is noticed only between two sleeps


def start_worker(app: Celery, queue: str, threads: int) -> Any:
    ready = threading.Event()
    worker = app.WorkController(
        hostname=f"{queue}@dsh-web",
        queues=[queue],
        pool_cls="threads",
        concurrency=threads,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
        ready_callback=lambda _: ready.set(),
    )
    threading.Thread(target=worker.start, name=f"worker-{queue}", daemon=True).start()
    # The choice of queues is kept on the app, so the next worker must wait until this one has read it.
    ready.wait()
    return worker


class Embedded:
    """A worker for each queue, and beat."""

    def __init__(self, app: Celery, queues: dict[str, int]) -> None:
        self.app, self.queues = app, queues

    def start(self) -> None:
        self.app.loader.import_default_modules()
        self.workers = [start_worker(self.app, queue, threads) for queue, threads in self.queues.items()]
        self.beat = Service(self.app, scheduler_cls=SteadyScheduler)
        threading.Thread(target=self.beat.start, name="beat", daemon=True).start()

    def stop(self) -> None:
        stopping.set()
        self.beat.stop()
        with ThreadPoolExecutor() as pool:  # each takes up to two seconds to notice
            for worker in self.workers:
                pool.submit(worker.stop)
