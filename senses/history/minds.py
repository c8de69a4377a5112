"""Making and changing minds."""

from django.db import transaction
from django.utils import timezone

from senses.engine.state import Kind
from senses.engine.temperament import Temperament
from senses.history import replay
from senses.history.log import locked, new_stimulus, pull_back, record
from senses.models import CustomTemperament, Mind, Room, SeenFolder, SenseSettings, temperament_named

SETTABLE = ["slug", "title", "workspace", "remote", "paused", "fallback", "temperament", "timezone"]


@transaction.atomic
def save_mind(mind: Mind) -> Mind:
    mind.full_clean()
    if mind.pk:
        with locked(mind) as before:
            if before.workspace != mind.workspace or (before.paused and not mind.paused):
                Room.objects.filter(mind=mind).delete()
            mind.resumed_at = timezone.now() if before.paused and not mind.paused else before.resumed_at
            mind.save(update_fields=[*SETTABLE, "resumed_at"])
    else:
        mind.save()
    log_temperament(mind)
    SeenFolder.objects.filter(path=mind.workspace).delete()
    return mind


def as_logged(mind: Mind, temperament: Temperament) -> Temperament:
    if mind.role == Mind.Role.LIFE:
        temperament = temperament.without_room()
    if not SenseSettings.load().check_loops:
        temperament = temperament.changed({"loops": {"automatic": False}})
    return temperament


def log_temperament(mind: Mind) -> None:
    """Log its constants if they have changed. The past keeps those that it was lived with."""
    temperament = as_logged(mind, temperament_named(mind.temperament))
    last = replay.counted(mind).filter(kind=Kind.TEMPERAMENT).order_by("-pk").first()
    if last is None or replay.logged_temperament(last.detail) != temperament:
        at = None if last else min(mind.created_at, timezone.now())
        pull_back(mind, mind.stimuli.filter(kind=Kind.TEMPERAMENT))
        record(mind, [new_stimulus(Kind.TEMPERAMENT, at=at, detail=temperament.model_dump_json())])


@transaction.atomic
def save_settings(config: SenseSettings) -> None:
    """Whether red checks open loops is logged with each mind's constants, so that the past keeps its loops."""
    loops_switched = config.check_loops != SenseSettings.load().check_loops
    config.save()
    if loops_switched:
        for mind in Mind.objects.order_by("pk"):
            log_temperament(mind)


@transaction.atomic
def save_temperament(custom: CustomTemperament) -> None:
    custom.full_clean()
    names = [custom.name, *CustomTemperament.objects.filter(pk=custom.pk).values_list("name", flat=True)]
    custom.save()
    _move_minds(names, custom.name)


@transaction.atomic
def delete_temperament(custom: CustomTemperament) -> None:
    custom.delete()
    _move_minds([custom.name], "default")


def _move_minds(names: list[str], name: str) -> None:
    for mind in Mind.objects.filter(temperament__in=names):
        mind.temperament = name
        mind.save(update_fields=["temperament"])
        log_temperament(mind)


def reset_mind(mind: Mind) -> None:
    """It forgets all that has happened to it, and begins again now."""
    with locked(mind) as mind:
        for rows in (mind.checkpoints, mind.stimuli, mind.sessions, mind.loops, mind.notices):
            rows.all().delete()
        mind.created_at = mind.resumed_at = timezone.now()
        mind.shown_body = mind.shown_face = ""
        mind.save(update_fields=["created_at", "resumed_at", "shown_body", "shown_face"])
        log_temperament(mind)
