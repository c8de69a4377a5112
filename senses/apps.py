from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SensesConfig(AppConfig):
    name = "senses"
    verbose_name = _("Senses")

    def import_models(self) -> None:
        super().import_models()
        import_module("senses.notices.models")
