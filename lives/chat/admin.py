from django.contrib import admin
from django.http import HttpRequest

from dsh_web.core.admin import LogAdmin, OwnerAdmin, ReadOnlyAdmin
from lives.chat.models import Attachment, Conversation, Message, Seat


@admin.register(Conversation)
class ConversationAdmin(OwnerAdmin):
    list_display = ["__str__", "user", "life", "mind", "updated_at"]
    list_filter = ["user", "updated_at"]
    search_fields = ["title", "life_name"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False


@admin.register(Message)
class MessageAdmin(LogAdmin):
    list_display = ["at", "conversation", "role", "__str__", "state"]
    list_filter = ["role", "state"]
    search_fields = ["text", "conversation__title"]


@admin.register(Attachment)
class AttachmentAdmin(ReadOnlyAdmin):
    list_display = ["name", "conversation"]
    search_fields = ["name"]


@admin.register(Seat)
class SeatAdmin(LogAdmin):
    list_display = ["__str__", "conversation"]
    search_fields = ["life_name"]
