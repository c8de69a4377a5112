"""What background tasks share: waking a worker, showing that they run, and noticing a shutdown."""

import logging
import threading
from datetime import timedelta
from typing import Any

from celery import current_app
from celery.signals import task_postrun
from django.db import close_old_connections, transaction
from django.utils import timezone
from kombu.exceptions import OperationalError

from dsh_web.core.models import Heartbeat

logger = logging.getLogger(__name__)

#: Threads cannot be killed, so whatever may run long watches this.
stopping = threading.Event()


@task_postrun.connect
def _release_connection(**_: Any) -> None:
    close_old_connections()


def wake(task: str, *args: Any, **options: Any) -> None:
    """Have a worker run this after the commit. If the message is lost, a sweep finds the work in its row."""

    def send() -> None:
        try:
            current_app.send_task(task, args, ignore_result=True, retry=False, **options)
        except OperationalError as error:
            logger.warning("The queue is not reachable, so %s will wait for the sweep: %s", task, error)

    transaction.on_commit(send)


def mark_alive(name: str) -> None:
    beat = Heartbeat(name, timezone.now())
    Heartbeat.objects.bulk_create([beat], update_conflicts=True, update_fields=["at"], unique_fields=["name"])


def take_turn(name: str, seconds: float) -> bool:
    """Whether this beat should send that tick. A second beat, started by mistake, finds the turn taken."""
    now = timezone.now()
    margin = timedelta(seconds=0.8 * seconds)
    if Heartbeat.objects.get_or_create(name=name, defaults={"at": now})[1]:
        return True
    return bool(Heartbeat.objects.filter(name=name).exclude(at__range=(now - margin, now + margin)).update(at=now))


def overdue(intervals: dict[str, float]) -> list[str]:
    """Of these tasks and their periods in seconds, those that have missed two turns."""
    now = timezone.now()
    seen = dict(Heartbeat.objects.values_list("name", "at"))
    return [
        name
        for name, seconds in intervals.items()
        if name not in seen or now - seen[name] > timedelta(seconds=2 * seconds + 10)
    ]
