from django import template
from django.db.models import Subquery

from lives.chat.models import Message
from lives.memory.models import Memory
from lives.models import Life

register = template.Library()


@register.simple_tag
def recalled_for(reply: Message, life: Life) -> list[Memory]:
    """What this life recalled for the message that the reply answers."""
    earlier = Message.objects.filter(conversation=reply.conversation_id, role=Message.Role.USER, pk__lt=reply.pk)
    question = Subquery(earlier.order_by("-pk").values("pk")[:1])
    holder = reply.pk if reply.seat_id else question  # at a table, each reply has its own note
    recalled = Memory.objects.filter(quotations__message=holder).order_by("quotations__pk").defer("terms")
    return [memory for memory in recalled if memory.life_id == life.id]
