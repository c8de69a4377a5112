"""Reading conversations back: searching them, and exporting one."""

import textwrap

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from dsh_web.core.markdown_files import as_contained_markdown, as_plain_text
from dsh_web.core.searching import has_word, words_of
from dsh_web.core.text import with_plain_newlines
from lives.chat.models import Conversation, Message, Seat


def containing(among: QuerySet[Conversation], query: str) -> QuerySet[Conversation]:
    for word in words_of(query):
        said = Message.objects.filter(has_word(word, "text")).values("conversation")
        named = Q(life=word.lstrip("@")) | has_word(word, "life_name", "life__name")
        seated = Seat.objects.filter(named).values("conversation")
        among = among.filter(has_word(word, "title") | named | Q(pk__in=said) | Q(pk__in=seated))
    return among


def as_markdown(conversation: Conversation) -> str:
    parts = [f"# {as_plain_text(str(conversation))}"]
    for message in conversation.messages.prefetch_related("attachments", "seat__life"):
        if message.role == Message.Role.USER:
            parts += _message_parts(message)
        else:
            parts += _reply_parts(message, message.speaker)
    return "\n\n".join(parts) + "\n"


def _message_parts(message: Message) -> list[str]:
    attached = [f"*{_('Attached')}: {as_plain_text(each.name)}*" for each in message.attachments.all()]
    return [f"## {_('You')}", as_plain_text(with_plain_newlines(message.text)), *attached]


def _reply_parts(reply: Message, speaker: str) -> list[str]:
    parts = [f"## {as_plain_text(speaker)}"]
    for answer in reply.answers:
        said = _contained(answer.get("answer", "")) or as_plain_text(answer.get("error", ""))
        quotation = f"**{as_plain_text(answer['name'])}**\n\n{said}"
        parts.append(textwrap.indent(quotation, "> ", lambda _line: True))
    if text := _contained(reply.whole_text):
        parts.append(text)
    if reply.error:
        parts.append(f"*{as_plain_text(reply.error)}*")
    return parts


def _contained(markdown: str) -> str:
    return as_contained_markdown(with_plain_newlines(markdown))
