from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class HarnessConfig(AppConfig):
    name = "dsh_web.harness"
    verbose_name = _("Connections")
