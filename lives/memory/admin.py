from django.contrib import admin

from dsh_web.core.admin import ReadOnlyAdmin
from lives.memory.models import Memory, OffTheRecord, Origin, Pause, Quotation, Vector, VectorIndex


@admin.register(Memory)
class MemoryAdmin(ReadOnlyAdmin):
    list_display = ["at", "life", "speaker", "__str__", "pinned"]
    list_filter = ["pinned", "at"]
    search_fields = ["life__id", "text"]
    exclude = ["place", "terms", "term_count"]


@admin.register(Quotation)
class QuotationAdmin(ReadOnlyAdmin):
    search_fields = ["line"]


@admin.register(OffTheRecord)
class OffTheRecordAdmin(ReadOnlyAdmin):
    list_display = ["conversation"]
    search_fields = ["conversation__title"]


@admin.register(Origin)
class OriginAdmin(ReadOnlyAdmin):
    list_display = ["consultation", "mind"]
    search_fields = ["consultation__life__id"]


@admin.register(Pause)
class PauseAdmin(ReadOnlyAdmin):
    list_display = ["life", "since"]
    search_fields = ["life__id"]


@admin.register(Vector)
class VectorAdmin(ReadOnlyAdmin):
    search_fields = ["memory__life__id"]


@admin.register(VectorIndex)
class VectorIndexAdmin(ReadOnlyAdmin):
    list_display = ["model", "error"]
    search_fields = ["model"]
