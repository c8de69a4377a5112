from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class HarnessConfig(AppConfig):
    name = "dsh_web.harness"
    verbose_name = _("Connections")

    def ready(self) -> None:
        # In every process, commands too. Celery's own default app would look for a RabbitMQ.
        import dsh_web.celery  # noqa: F401
