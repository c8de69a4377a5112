"""A worker's hold on a row of pending work. It lapses unless it is renewed, so a crash only delays the work."""

import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

LEASE = timedelta(seconds=15)
RENEW_SECONDS = 2
STARTED = time.monotonic()


def held() -> Q:
    """Rows whose `claimed_at` is fresh. One from the future means that the clock was set back."""
    now = timezone.now()
    age = LEASE
    if not settings.REDIS_URL:  # the only workers are this process's own
        age = min(age, timedelta(seconds=time.monotonic() - STARTED))
    return Q(claimed_at__range=(now - age, now + LEASE))


class Claim:
    """`rows` selects the row for as long as it is this worker's."""

    def __init__(self, rows: QuerySet[Any], every: float = RENEW_SECONDS) -> None:
        self.rows = rows
        self.every = every
        self.renewed = time.monotonic()
        self.is_lost = False

    def renew(self, **fields: Any) -> None:
        self.renewed = time.monotonic()
        self.is_lost = not self.rows.update(claimed_at=timezone.now(), **fields)

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self.renewed > self.every

    def lost(self) -> bool:
        """Call this often. It renews the claim when that is due."""
        if not self.is_lost and self.is_due:
            self.renew()
        return self.is_lost
