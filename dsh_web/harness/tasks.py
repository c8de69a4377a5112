from datetime import timedelta

from celery import shared_task
from django.utils import timezone

from dsh_web.core.background import mark_alive
from dsh_web.harness.models import OwnCall


@shared_task
def sweep() -> None:
    mark_alive("ticks")
    if (old := OwnCall.objects.filter(at__lt=timezone.now() - timedelta(days=30))).exists():
        old.delete()
