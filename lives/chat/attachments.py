"""Keeping attached files under names that differ."""

import os
from collections.abc import Collection
from itertools import chain, count

from lives.chat.models import Attachment, Conversation


def attach(conversation: Conversation, name: str, text: str) -> Attachment:
    """Another file of the same name stays, and this one gets a number."""
    taken = dict(conversation.attachments.values_list("name", "text"))
    name = free_name(name, [other for other, kept in taken.items() if kept != text])
    return conversation.attachments.get_or_create(name=name, defaults={"text": text})[0]


def free_name(name: str, taken: Collection[str]) -> str:
    stem, suffix = os.path.splitext(name)
    numbered = (f"{stem[:200]} ({number}){suffix[:40]}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)
