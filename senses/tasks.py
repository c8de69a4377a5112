"""The two ticks. One mind's trouble never stops the others."""

import logging
from collections.abc import Callable, Iterable

from celery import shared_task

from dsh_web.core.background import mark_alive, stopping
from dsh_web.core.errors import NotFound
from dsh_web.core.language import saved_language
from dsh_web.core.task_names import Task
from senses.history import settling
from senses.models import Mind
from senses.workspace import pulse
from senses.workspace.state_files import mirror

logger = logging.getLogger(__name__)


@shared_task(name=Task.SENSES_SAMPLE_PULSE)
def sample_pulse() -> None:
    mark_alive("pulse")
    _for_each(Mind.objects.rooms(), pulse.sample, mirror)


@shared_task(name=Task.SENSES_SETTLE)
def settle() -> None:
    mark_alive("settle")
    _for_each(Mind.objects.filter(unsettled=True), settling.settle_mind)
    _for_each(Mind.objects.rooms(), mirror)


@shared_task(name=Task.SENSES_SETTLE_MIND)
def settle_mind(mind_id: int) -> None:
    _for_each(Mind.objects.filter(pk=mind_id), settling.settle_mind)
    _for_each(Mind.objects.filter(pk=mind_id).rooms(), mirror)


def _for_each(minds: Iterable[Mind], *steps: Callable[[Mind], None]) -> None:
    with saved_language():
        for mind in minds:
            try:
                for step in steps:
                    if not stopping.is_set():
                        step(mind)
            except NotFound:  # removed meanwhile
                continue
            except Exception:
                logger.exception("The tick failed for the mind %s", mind)
