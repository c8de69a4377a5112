"""The ten senses: their names for programs, their titles for people."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Sense(models.TextChoices):
    WORKSPACE_PULSE = "workspace_pulse", _("Pulse")
    TIME_SENSE = "time_sense", _("Time")
    AFFECT_CORE = "affect_core", _("Mood")
    NEED_TENSION = "need_tension", _("Needs")
    EXPRESSION_BIAS = "expression_bias", _("Expression")
    SILENCE_GATE = "silence_gate", _("Silence")
    RESIDUE_TRACE = "residue_trace", _("Residue")
    UNRESOLVED_WEIGHT = "unresolved_weight", _("Open loops")
    BODY = "body", _("Body")
    FACE = "face", _("Face")


SENSES = tuple(Sense.values)
