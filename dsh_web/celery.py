"""The Celery app. Pending work lives in rows; a message only wakes a worker."""

import os

from celery import Celery
from django.conf import settings

from dsh_web.core.task_names import Task

BEATS = {
    Task.SENSES_SPEAK: settings.SWEEP_SECONDS,
    Task.SENSES_SAMPLE_PULSE: settings.PULSE_SECONDS,
    Task.SENSES_SETTLE: settings.SETTLE_SECONDS,
    Task.HARNESS_SWEEP: settings.SWEEP_SECONDS,
    Task.VOICE_SWEEP: settings.SWEEP_SECONDS,
    Task.CHAT_SWEEP: settings.SWEEP_SECONDS,
}

# These would win over our settings, and in a developer's shell they name their own project's broker.
for name in [name for name in os.environ if name.startswith("CELERY_")]:
    del os.environ[name]

app = Celery("dsh_web", broker=settings.REDIS_URL or "memory://localhost", fixups=[])
app.conf.update(
    imports=sorted({name.rpartition(".")[0] for name in [*BEATS, Task.MEMORY_EMBED]}),
    task_routes={Task.VOICE_SWEEP: {"queue": "models"}},
    task_default_queue="ticks",
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_prefetch_multiplier=16,
    beat_schedule={
        name: {"task": name, "schedule": seconds, "options": {"expires": max(seconds, 5)}}
        for name, seconds in BEATS.items()
    },
)
if settings.REDIS_URL:
    app.conf.broker_transport_options = {"socket_connect_timeout": 2, "max_retries": 0, "global_keyprefix": "dsh-web:"}
else:
    app.conf.broker_transport = "dsh_web.core.local_queue:Transport"
app.set_default()
