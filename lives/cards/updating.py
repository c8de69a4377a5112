"""A card that is imported again."""

from django.utils.translation import gettext as _

from lives import identity
from lives.cards.contents import Contents, store, stored_digest
from lives.cards.models import Avatar, Card
from lives.cards.pictures import set_avatar
from lives.importing.drafts import Draft
from lives.models import Life
from lives.records import save_life


def update_card(life: Life, draft: Draft, *, dry: bool) -> bool:
    """Whether the life gains anything. What was edited here stays, and the draft's note says so."""
    if draft.contents is None:
        return False
    card = Card.objects.filter(life=life).first()
    if card and card.digest:
        return _follow(life, card, draft, draft.contents, dry)
    # It was imported when only a card's text was read.
    is_outdated = _has_earlier_identity(life, draft)
    if is_outdated and not dry:
        save_life(life, draft.persona)
    if card and (card.greetings or card.entries.exists()):
        _note_edits(draft)
        return is_outdated
    if not dry:
        store(life, draft.contents)
    return is_outdated or not draft.contents.is_plain


def _follow(life: Life, card: Card, draft: Draft, contents: Contents, dry: bool) -> bool:
    present = stored_digest(life)
    if contents.digest in (card.digest, present):
        gains_picture = bool(contents.picture) and not Avatar.objects.filter(life=life).exists()
        if gains_picture and not dry:
            set_avatar(life, contents.picture)
        return gains_picture
    if present != card.digest:
        _note_edits(draft)
        return False
    if not dry:
        store(life, contents)
    return True


def _has_earlier_identity(life: Life, draft: Draft) -> bool:
    if life.agent:
        return False
    try:
        present = life.read_identity()
    except identity.IdentityError:
        return False
    return present != draft.persona and present in draft.earlier_readings.values()


def _note_edits(draft: Draft) -> None:
    draft.add_note(_("Its lorebook and greetings differ from the file's, and were left as you have them."))
