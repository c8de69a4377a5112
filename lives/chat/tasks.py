from celery import shared_task

from dsh_web.core.task_names import Task
from lives.chat import replies


@shared_task(name=Task.CHAT_WRITE_REPLY)
def write_reply(reply_id: int) -> None:
    replies.write_reply(reply_id)


@shared_task(name=Task.CHAT_SWEEP)
def sweep() -> None:
    replies.recover()
