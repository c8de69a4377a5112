from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class LivesConfig(AppConfig):
    name = "lives"
    verbose_name = _("Digital lives")
