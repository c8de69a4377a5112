from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules
from django.utils.translation import gettext_lazy as _


class CoreConfig(AppConfig):
    name = "dsh_web.core"
    verbose_name = _("General")

    def ready(self) -> None:
        autodiscover_modules("tools")
