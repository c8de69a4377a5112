from celery import shared_task

from dsh_web.core.background import take_turn, wake
from dsh_web.core.language import saved_language
from dsh_web.core.task_names import Task
from lives.chat import checking_in, replies
from lives.memory import embedding

CHECK_IN_SECONDS = 900


@shared_task(name=Task.CHAT_WRITE_REPLY)
def write_reply(reply_id: int) -> None:
    replies.write_reply(reply_id)


@shared_task(name=Task.CHAT_SWEEP)
def sweep() -> None:
    replies.recover()
    embedding.wake_if_due()
    if checking_in.willing_lives().exists() and take_turn("check-ins", CHECK_IN_SECONDS):
        wake(Task.CHAT_CHECK_IN, queue="models")


@shared_task(name=Task.CHAT_CHECK_IN)
def check_in() -> None:
    with saved_language():
        checking_in.check_in()
