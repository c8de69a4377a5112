"""Telling the user what of a card will not work as its creator meant."""

import re

from django.utils.translation import gettext as _

from dsh_web.core.text import clip, one_line
from lives.cards.budget import never_sent
from lives.cards.contents import Contents
from lives.cards.values import mapping, string

NEWEST_VERSION = 3.0
VERSION = re.compile(r"[0-9]{1,3}(\.[0-9]{1,3})?")


def of_card(contents: Contents, version: str) -> list[str]:
    sentences = []
    extensions = mapping(contents.card.original.get("extensions"))
    if (number := VERSION.match(version)) and float(number[0]) > NEWEST_VERSION:
        sentences.append(_("It is in a newer format than V3, so some of it may have no effect."))
    if _has_scripts(contents):
        sentences.append(_("Its scripts are kept for export, and are not run."))
    if (world := string(extensions.get("world")).strip()) and not contents.entries:
        message = _("Its lorebook “%(name)s” is a separate file. Add that on its Character card page.")
        sentences.append(message % {"name": clip(one_line(world), 100)})
    if too_long := never_sent(contents.card, contents.entries):
        message = _("Lore entries that do not fit its token budget: %(count)d. Its Character card page marks them.")
        sentences.append(message % {"count": len(too_long)})
    return sentences


def of_filling(contents: Contents) -> str:
    """For a form that takes only the identity and the first greeting."""
    if contents.is_plain and not contents.memories:
        return ""
    return _(
        "Only the card's text was taken. "
        "For its avatar, lorebook, other greetings or memories, use Import with this file."
    )


def _has_scripts(contents: Contents) -> bool:
    extensions = mapping(contents.card.original.get("extensions"))
    risu = mapping(extensions.get("risuai"))
    scripts = [
        extensions.get("regex_scripts"),
        extensions.get("TavernHelper_scripts"),
        mapping(extensions.get("tavern_helper")).get("scripts"),
        risu.get("customScripts"),
        risu.get("triggerscript"),
    ]
    return any(scripts)
