from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Contact(models.Model):
    """When a harness was last heard from."""

    harness = models.CharField(_("harness"), max_length=20, primary_key=True)
    at = models.DateTimeField(_("time"))

    class Meta:
        verbose_name = _("contact")
        verbose_name_plural = _("contacts")

    def __str__(self) -> str:
        return self.harness


class OwnCall(models.Model):
    """A call of one of our own tools. Its result may come in a later batch, with no tool name, and is no stimulus."""

    key = models.CharField("ID", max_length=255, primary_key=True)
    at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)

    class Meta:
        verbose_name = _("call of our tools")
        verbose_name_plural = _("calls of our tools")

    def __str__(self) -> str:
        return self.key
