from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from dsh_web.core.admin import LogAdmin, PrivateAdmin, ReadOnlyAdmin, SingletonAdmin
from voice.diary import delete_entries, edit_entry
from voice.forms import VoiceSettingsForm
from voice.models import DayFile, DeletedEntry, Entry, RewriteState, VoiceSettings
from voice.rewriting import rewrite_again


@admin.register(Entry)
class EntryAdmin(PrivateAdmin):
    list_display = ["at", "raw", "line", "state", "source", "mind"]
    list_filter = ["state", "source", "day"]
    list_select_related = ["mind"]
    search_fields = ["raw", "line"]
    readonly_fields = ["at", "state", "error", "source", "mind"]
    actions = ["rewrite"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Entry, form: Any, change: bool) -> None:
        edit_entry(obj)

    def delete_model(self, request: HttpRequest, obj: Entry) -> None:
        delete_entries(Entry.objects.filter(pk=obj.pk))

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Entry]) -> None:
        delete_entries(queryset)

    @admin.action(description=_("Rewrite"))
    def rewrite(self, request: HttpRequest, entries: QuerySet[Entry]) -> None:
        rewrite_again(entries)


@admin.register(VoiceSettings)
class VoiceSettingsAdmin(SingletonAdmin):
    form = VoiceSettingsForm
    list_display = ["__str__", "enabled", "rewrite", "label"]


@admin.register(RewriteState)
class RewriteStateAdmin(LogAdmin):
    list_display = ["day", "count", "pause", "old_plugin_runs"]


@admin.register(DayFile)
class DayFileAdmin(LogAdmin):
    list_display = ["day", "problem"]
    list_filter = ["day"]


@admin.register(DeletedEntry)
class DeletedEntryAdmin(ReadOnlyAdmin):
    search_fields = ["event_id"]
