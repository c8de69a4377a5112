from celery import shared_task

from dsh_web.core.background import mark_alive
from dsh_web.core.language import saved_language
from dsh_web.core.task_names import Task
from voice import day_files, rewriting


@shared_task(name=Task.VOICE_REWRITE_PENDING)
def rewrite_pending() -> None:
    with saved_language():
        rewriting.rewrite_pending()


@shared_task(name=Task.VOICE_WRITE_DAY_FILES)
def write_day_files() -> None:
    with saved_language():
        day_files.write_stale()


@shared_task(name=Task.VOICE_SWEEP)
def sweep() -> None:
    """Runs on the models queue, and so also shows that somebody serves it."""
    mark_alive("models")
    rewriting.forget_old_reasoning()
    write_day_files()
    rewrite_pending()
