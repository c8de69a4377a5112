from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from dsh_web.core.admin import LogAdmin, OwnerAdmin, ReadOnlyAdmin, SingletonAdmin, apply_to_each
from senses.forms import SenseSettingsForm, TemperamentForm
from senses.history import loops, minds
from senses.history.log import set_retracted
from senses.models import (
    Checkpoint,
    CustomTemperament,
    Mind,
    OpenLoop,
    Room,
    SeenFolder,
    SenseSettings,
    Session,
    Stimulus,
)
from senses.notices.forms import NoticeSettingsForm
from senses.notices.models import Delivery, Notice, NoticeSettings
from senses.workspace.watching import remove_workspace


@admin.register(Mind)
class MindAdmin(OwnerAdmin):
    list_display = ["slug", "role", "workspace", "temperament", "remote", "paused", "created_at"]
    list_filter = ["role", "remote", "paused", "temperament"]
    search_fields = ["slug", "workspace"]
    ordering = ["slug"]

    def save_model(self, request: HttpRequest, obj: Mind, form: Any, change: bool) -> None:
        minds.save_mind(obj)

    def delete_model(self, request: HttpRequest, obj: Mind) -> None:
        remove_workspace(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Mind]) -> None:
        apply_to_each(request, queryset, remove_workspace)


@admin.register(Stimulus)
class StimulusAdmin(LogAdmin):
    list_display = ["at", "mind", "kind", "level", "retracted", "event_id"]
    list_filter = ["kind", "retracted", ("mind", admin.RelatedOnlyFieldListFilter)]
    search_fields = ["event_id", "session", "mind__slug"]
    show_full_result_count = False
    actions = ["retract", "restore"]

    @admin.action(description=_("Take back"))
    def retract(self, request: HttpRequest, stimuli: QuerySet[Stimulus]) -> None:
        apply_to_each(request, stimuli, lambda stimulus: set_retracted(stimulus, True))

    @admin.action(description=_("Count again"))
    def restore(self, request: HttpRequest, stimuli: QuerySet[Stimulus]) -> None:
        apply_to_each(request, stimuli, lambda stimulus: set_retracted(stimulus, False))


@admin.register(OpenLoop)
class OpenLoopAdmin(LogAdmin):
    list_display = ["title", "mind", "created_at", "resolved_at"]
    list_filter = [("resolved_at", admin.EmptyFieldListFilter), ("mind", admin.RelatedOnlyFieldListFilter)]
    search_fields = ["title", "note", "key"]
    actions = ["resolve", "reopen"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return True

    def save_model(self, request: HttpRequest, obj: OpenLoop, form: Any, change: bool) -> None:
        obj.pk = loops.add_loop(obj.mind, obj.title, obj.note).pk

    @admin.action(description=_("Resolve"))
    def resolve(self, request: HttpRequest, chosen: QuerySet[OpenLoop]) -> None:
        apply_to_each(request, chosen, lambda loop: loops.resolve_loop(loop.mind, loop.key))

    @admin.action(description=_("Reopen"))
    def reopen(self, request: HttpRequest, chosen: QuerySet[OpenLoop]) -> None:
        apply_to_each(request, chosen, lambda loop: loops.reopen_loop(loop.mind, loop.key))


@admin.register(Session)
class SessionAdmin(LogAdmin):
    list_display = ["key", "mind", "harness", "started_at", "last_at"]
    list_filter = ["harness", ("mind", admin.RelatedOnlyFieldListFilter)]
    search_fields = ["key"]


@admin.register(Checkpoint)
class CheckpointAdmin(LogAdmin):
    list_display = ["at", "mind"]
    list_filter = [("mind", admin.RelatedOnlyFieldListFilter)]
    search_fields = ["mind__slug"]


@admin.register(Room)
class RoomAdmin(LogAdmin):
    list_display = ["mind", "scanned_at", "file_count", "truncated", "scan_problem", "write_problem"]
    list_filter = ["truncated"]
    search_fields = ["mind__slug", "mind__workspace"]


@admin.register(SeenFolder)
class SeenFolderAdmin(ReadOnlyAdmin):
    list_display = ["path", "seen_at"]
    search_fields = ["path"]


@admin.register(CustomTemperament)
class CustomTemperamentAdmin(admin.ModelAdmin[CustomTemperament]):
    form = TemperamentForm
    search_fields = ["name"]

    def save_model(self, request: HttpRequest, obj: CustomTemperament, form: Any, change: bool) -> None:
        minds.save_temperament(obj)

    def delete_model(self, request: HttpRequest, obj: CustomTemperament) -> None:
        minds.delete_temperament(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[CustomTemperament]) -> None:
        apply_to_each(request, queryset, minds.delete_temperament)


@admin.register(SenseSettings)
class SenseSettingsAdmin(SingletonAdmin):
    form = SenseSettingsForm
    fields = ["saved_mind", *SenseSettingsForm.Meta.fields]
    list_display = ["__str__", "default_mind", "disabled", "mood_in_note"]

    def save_model(self, request: HttpRequest, obj: SenseSettings, form: Any, change: bool) -> None:
        minds.save_settings(obj)


@admin.register(Notice)
class NoticeAdmin(ReadOnlyAdmin):
    list_display = ["at", "mind", "kind", "text", "read"]
    list_filter = ["kind", "read"]
    search_fields = ["text"]


@admin.register(Delivery)
class DeliveryAdmin(ReadOnlyAdmin):
    list_display = ["notice", "channel", "state", "error"]
    list_filter = ["state"]


@admin.register(NoticeSettings)
class NoticeSettingsAdmin(SingletonAdmin):
    form = NoticeSettingsForm
