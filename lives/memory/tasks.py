from celery import shared_task

from dsh_web.core.language import saved_language
from dsh_web.core.task_names import Task
from lives.memory.embedding import embed_pending


@shared_task(name=Task.MEMORY_EMBED)
def embed() -> None:
    with saved_language():
        embed_pending()
