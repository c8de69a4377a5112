"""Checking, saving and deleting lives. The page, the API, the importers and the admin all come through here."""

from contextlib import suppress
from itertools import count

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from dsh_web.core.errors import Conflict, NotFound
from dsh_web.core.files import keep_copy
from dsh_web.core.text import clip
from lives import identity
from lives.cards.contents import copy_card
from lives.identity import IdentityError, IdentityTooLarge
from lives.memory.keeping import follow_switch
from lives.models import Life
from senses.engine.moment import Moment
from senses.engine.state import State
from senses.engine.temperament import DEFAULT
from senses.history.minds import save_mind
from senses.history.snapshot import look
from senses.models import Mind
from senses.workspace.watching import free_slug

AT_EASE = DEFAULT.without_room()


def tidy_persona(persona: str) -> str:
    return persona.replace("\r\n", "\n").replace("\r", "\n").strip()


def check_identity(life: Life, persona: str | None) -> None:
    """A `persona` of None leaves the managed file as it is."""
    from_file = life.agent or (persona is None and not life._state.adding)
    if from_file and Life.objects.filter(pk=life.pk, agent=life.agent).exists():
        return  # a life whose file has gone missing can still be renamed or disabled
    try:
        if not life.identity_path.is_absolute():
            raise IdentityError(_("Give the file's full path, or start it with ~."))
        if from_file:
            life.read_identity()
        elif body := tidy_persona(persona or ""):
            identity.check_body(body, life.id)
        else:
            raise IdentityError(_("Write a persona, or give an Agent file."))
    except IdentityError as error:
        field = "agent" if life.agent else "persona"
        code = "too_large" if isinstance(error, IdentityTooLarge) else "invalid"
        raise ValidationError({field: ValidationError(str(error), code)}) from None


def save_life(life: Life, persona: str | None = None) -> Life:
    adding = life._state.adding
    life.full_clean()
    check_identity(life, persona)
    with transaction.atomic():
        is_switched = not adding and Life.objects.filter(pk=life.pk, memory=not life.memory).exists()
        life.save(force_insert=adding)
        if is_switched:
            follow_switch(life)
        if not life.agent and persona is not None:
            _write_persona(life, persona)
    return life


def _write_persona(life: Life, persona: str) -> None:
    persona = tidy_persona(persona)
    path = identity.managed_path(life.id)
    shown = ""
    with suppress(IdentityError):
        shown = identity.read_identity(path)
    if shown == persona:
        return
    try:
        if path.is_file() and not (life.owns_file and shown):  # the user has not seen what an unreadable one holds
            keep_copy(path)
        identity.write_identity(life.id, persona)
    except OSError as error:
        raise Conflict(_("%(path)s cannot be written: %(why)s.") % {"path": path, "why": error.strerror}) from None
    life.owns_file = True
    life.save(update_fields=["owns_file"])


def delete_life(life: Life) -> None:
    """Of files, only a managed one that this app wrote goes, and only if no life is bound to it by its path."""
    life_id = life.id  # deleting clears it
    path = identity.managed_path(life_id)
    bound = any(
        each.identity_path.resolve() == path.resolve() for each in Life.objects.filter(agent__endswith=path.name)
    )
    with transaction.atomic():
        Mind.objects.filter(life=life).delete()
        life.delete()
    if life.owns_file and not bound:
        identity.remove_identity(life_id)


def mind_of(life: Life) -> Mind:
    if life.mind is None:
        with transaction.atomic():
            current = Life.objects.select_for_update().filter(pk=life.pk).first()
            if current is None:
                raise NotFound(_("That digital life has been deleted."))
            life.mind = current.mind or save_mind(
                Mind(slug=free_slug(f"life-{life.id}"), role=Mind.Role.LIFE, created_at=life.created_at)
            )
            life.save(update_fields=["mind"])
    return life.mind


def moment_of(life: Life) -> Moment:
    """Without making a mind for one that has never been asked anything."""
    if life.mind:
        return look(life.mind).moment
    return Moment(State.begin(AT_EASE, life.created_at.timestamp()).later(timezone.now().timestamp()), Mind().zone)


def duplicate_life(life: Life) -> Life:
    ids = (f"{life.id[:56]}-{number}" for number in count(2))
    copy = Life(id=next(each for each in ids if not Life.objects.filter(pk=each).exists()), enabled=life.enabled)
    for name in (
        "description",
        "category",
        "custom_category",
        "tag_text",
        "agent",
        "model",
        "moody",
        "memory",
        "checks_in",
        "greeting",
        "folders",
    ):
        setattr(copy, name, getattr(life, name))
    copy.name = clip(_("%(name)s (copy)") % {"name": life.name}, 100)
    save_life(copy, life.read_identity())
    copy_card(life, copy)
    return copy
