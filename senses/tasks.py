"""The two ticks. One mind's trouble never stops the others."""

import logging
from collections.abc import Callable, Iterable

from celery import shared_task
from django.conf import settings

from dsh_web.core.background import mark_alive, stopping, take_turn
from dsh_web.core.errors import NotFound
from dsh_web.core.language import saved_language
from dsh_web.core.task_names import Task
from senses.history import settling
from senses.models import Mind, SenseSettings
from senses.notices import delivering, speaking
from senses.workspace import pulse
from senses.workspace.state_files import are_current, mirror

logger = logging.getLogger(__name__)


@shared_task(name=Task.SENSES_SAMPLE_PULSE)
def sample_pulse() -> None:
    mark_alive("pulse")
    disabled = SenseSettings.load().disabled

    def sample_and_write(mind: Mind) -> None:
        stirred = pulse.sample(mind)
        needs_writing = stirred or mind.unsettled or not are_current(mind, disabled)
        if needs_writing and not stopping.is_set():
            mirror(mind)

    _for_each(Mind.objects.rooms(), sample_and_write)


@shared_task(name=Task.SENSES_SETTLE)
def settle() -> None:
    mark_alive("settle")
    unsettled = set(Mind.objects.filter(unsettled=True))
    _for_each(unsettled, settling.settle_mind)
    disabled = SenseSettings.load().disabled
    outdated = [mind for mind in Mind.objects.rooms() if mind in unsettled or not are_current(mind, disabled)]
    _for_each(outdated, mirror)


@shared_task(name=Task.SENSES_SETTLE_MIND)
def settle_mind(mind_id: int) -> None:
    _for_each(Mind.objects.filter(pk=mind_id), settling.settle_mind)
    _for_each(Mind.objects.filter(pk=mind_id).rooms(), mirror)


@shared_task(name=Task.SENSES_SPEAK)
def speak() -> None:
    with saved_language():
        speaking.speak(gentle=take_turn("gentle notices", settings.SETTLE_SECONDS))
    delivering.wake_due()


@shared_task(name=Task.SENSES_DELIVER)
def deliver(delivery_id: int) -> None:
    with saved_language():
        delivering.deliver(delivery_id)


def _for_each(minds: Iterable[Mind], step: Callable[[Mind], None]) -> None:
    with saved_language():
        for mind in minds:
            if stopping.is_set():
                return
            try:
                step(mind)
            except NotFound:
                logger.debug("The mind %s was removed during the tick.", mind)
            except Exception:
                logger.exception("The tick failed for the mind %s", mind)
