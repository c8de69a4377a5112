"""Storing many lives at once, when nothing of them is here yet."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import DatabaseError, transaction

from lives import identity
from lives.cards import contents
from lives.importing.drafts import Draft, details_of
from lives.models import Life, search_text_of
from lives.records import check_identity

logger = logging.getLogger(__name__)


def store_new(drafts: Sequence[Draft]) -> set[str]:
    """In one transaction. Returns the ids that were stored: the others need `save_life`, which says what is wrong."""
    ready = [draft for draft in drafts if _prepare(draft) and _write(draft)]
    written = [draft.life for draft in ready]
    if not written:
        return set()
    try:
        with transaction.atomic():
            Life.objects.bulk_create(written)
            for draft in ready:
                if draft.contents:
                    contents.store(draft.life, draft.contents)
    except DatabaseError as error:
        logger.warning("%d lives could not be stored together, and will be tried one by one: %s", len(written), error)
        for life in written:
            life._state.adding = True
            life.owns_file = False
            if not Life.objects.filter(pk=life.id).exists():
                identity.remove_identity(life.id)
        return set()
    return {life.id for life in written}


def _prepare(draft: Draft) -> bool:
    """What `save_life` checks and fills in, without its queries."""
    life = draft.life
    life.origin = draft.origin
    life.origin_details = details_of(life)
    try:
        life.clean_fields(exclude=["mind"])
        life.clean()
        check_identity(life, draft.persona)
    except ValidationError as error:
        logger.debug("The life %s is not valid: %s", life.id, error)
        return False
    life.search_text = search_text_of(life)
    return True


def _write(draft: Draft) -> bool:
    """Only into a folder that this call makes, so nothing is replaced and no temporary file is needed."""
    life = draft.life
    path = identity.managed_path(life.id)
    try:
        path.parent.parent.mkdir(parents=True)
    except OSError as error:
        logger.debug("No new folder was made for the life %s: %s", life.id, error)
        return False
    try:
        path.parent.mkdir()
        _create_private(path, identity.file_text(draft.persona))
    except OSError as error:
        logger.warning("%s could not be written: %s", path, error)
        identity.remove_identity(life.id)
        return False
    life.owns_file = True
    return True


def _create_private(path: Path, text: str) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text.encode())
