from django.contrib import admin

from dsh_web.core.admin import ReadOnlyAdmin
from voice.models import Entry


@admin.register(Entry)
class EntryAdmin(ReadOnlyAdmin):
    list_display = ["at", "raw", "line", "state", "mind"]
    list_filter = ["state", "day"]
    search_fields = ["raw", "line"]
