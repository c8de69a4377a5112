"""Sending notices to the channels. A channel that is down delays nothing else."""

import logging
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core.background import wake
from dsh_web.core.connection import browser_url
from dsh_web.core.task_names import Task
from senses.engine.moment import Moment
from senses.history import replay
from senses.notices.channels import NotDelivered, channels, send
from senses.notices.models import Delivery, Notice

logger = logging.getLogger(__name__)

State = Delivery.State
BACKOFF = [timedelta(seconds=seconds) for seconds in (20, 60, 300)]
#: How long a worker has a delivery to itself.
LEASE = timedelta(minutes=2)
OLDEST = timedelta(minutes=15)


def queue_deliveries(notice: Notice) -> None:
    for channel in channels():
        delivery = notice.deliveries.create(channel=channel.key, due_at=notice.at)
        wake(Task.SENSES_DELIVER, delivery.pk, queue="models")


def wake_due() -> None:
    for pk in Delivery.objects.filter(state=State.PENDING, due_at__lte=timezone.now()).values_list("pk", flat=True):
        wake(Task.SENSES_DELIVER, pk, queue="models")


def deliver(delivery_id: int) -> None:
    now = timezone.now()
    row = Delivery.objects.filter(pk=delivery_id)
    due = row.filter(state=State.PENDING, due_at__lte=now)
    delivery = due.select_related("notice__mind").first()
    if delivery is None or not due.update(attempts=delivery.attempts + 1, due_at=now + LEASE):
        return
    notice = delivery.notice
    channel = next((each for each in channels() if each.key == delivery.channel), None)
    if channel is None or not _is_still_wanted(notice):
        row.update(state=State.FAILED, error=delivery.error or _("It was no longer news when it could be sent."))
        return
    try:
        send(channel, f"{notice.text}\n{notice.why}\n{browser_url()}{notice.get_absolute_url()}")
    except NotDelivered as problem:
        logger.warning("A notice did not reach %s: %s", channel.label, problem)
        if delivery.attempts < len(BACKOFF):
            row.update(error=str(problem), due_at=timezone.now() + BACKOFF[delivery.attempts])
        else:
            row.update(error=str(problem), state=State.FAILED)
    else:
        row.update(error="", state=State.SENT)


def _is_still_wanted(notice: Notice) -> bool:
    now = timezone.now()
    if notice.over or notice.mind.paused or now - notice.at > OLDEST:
        return False
    return not Moment(replay.state_at(notice.mind, now), notice.mind.zone).late
