from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class CardsConfig(AppConfig):
    name = "lives.cards"
    verbose_name = _("Character cards")
