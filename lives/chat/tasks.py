from celery import shared_task

from lives.chat import replies


@shared_task
def write_reply(reply_id: int) -> None:
    replies.write_reply(reply_id)


@shared_task
def sweep() -> None:
    replies.recover()
