from django.contrib import admin

from dsh_web.core.admin import OwnerAdmin, PrivateAdmin, ReadOnlyAdmin
from lives.cards.models import Avatar, Card, LoreEntry, Opening


@admin.register(Card)
class CardAdmin(OwnerAdmin, ReadOnlyAdmin):
    list_display = ["life", "scan_depth", "token_budget", "recursive_scanning"]
    search_fields = ["life__id", "life__name"]


@admin.register(LoreEntry)
class LoreEntryAdmin(PrivateAdmin):
    list_display = ["__str__", "card", "enabled", "constant", "insertion_order"]
    list_filter = ["enabled", "constant"]
    raw_id_fields = ["card"]
    search_fields = ["card__life__id", "name", "keys", "content"]


@admin.register(Opening)
class OpeningAdmin(ReadOnlyAdmin):
    list_display = ["conversation"]
    search_fields = ["conversation__title"]


@admin.register(Avatar)
class AvatarAdmin(ReadOnlyAdmin):
    list_display = ["life"]
    search_fields = ["life__id", "life__name"]
