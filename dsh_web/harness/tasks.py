import threading
from datetime import timedelta

from celery import shared_task
from django.contrib.sessions.models import Session
from django.utils import timezone

from dsh_web.core.background import mark_alive, take_turn, wake
from dsh_web.core.language import saved_language
from dsh_web.core.storage import give_space_back
from dsh_web.core.task_names import Task
from dsh_web.harness import catching_up
from dsh_web.harness.adopting import run
from dsh_web.harness.adopting.old_plugins import note_old_voice
from dsh_web.harness.connectors.dsh import write_words
from dsh_web.harness.connectors.hooks import Codex
from dsh_web.harness.models import Adoption, OwnCall, PendingCall, Whereabouts
from senses.history.forgetting import forget_old_history
from voice.diary import forget_old_entries

TIDY_SECONDS = 3600

_catching_up = threading.Lock()


@shared_task(name=Task.HARNESS_SWEEP)
def sweep() -> None:
    mark_alive("ticks")
    note_old_voice()
    write_words()
    Codex().renew_relay()
    now = timezone.now()
    if take_turn("tidying", TIDY_SECONDS):
        for old in (
            OwnCall.objects.filter(at__lt=now - timedelta(days=30)),
            Whereabouts.objects.filter(at__lt=now - timedelta(days=30)),
            PendingCall.objects.filter(at__lt=now - timedelta(days=1)),
            Session.objects.filter(expire_date__lt=now),
        ):
            old.delete()
        wake(Task.HARNESS_FORGET, queue="models")
    wake(Task.HARNESS_CATCH_UP, queue="models")
    if Adoption.objects.filter(requested=True).exists():
        wake(Task.HARNESS_ADOPT, queue="models")


@shared_task(name=Task.HARNESS_FORGET)
def forget() -> None:
    """What is older than the user wants kept. Space that any deleting has freed is given back too."""
    with saved_language():
        forget_old_entries()
        forget_old_history()
    give_space_back()


@shared_task(name=Task.HARNESS_CATCH_UP)
def catch_up() -> None:
    """Reading a log twice does no harm, but a long one must not gather a thread at each sweep."""
    if _catching_up.acquire(blocking=False):
        try:
            catching_up.catch_up()
        finally:
            _catching_up.release()


@shared_task(name=Task.HARNESS_ADOPT)
def adopt() -> None:
    with saved_language():
        run.adopt_if_requested()
