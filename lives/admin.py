from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from dsh_web.core.admin import OwnerAdmin, ReadOnlyAdmin, SingletonAdmin, apply_to_each
from lives.forms import LifeForm, LifeSettingsForm
from lives.models import Consultation, Life, LifeSettings
from lives.records import delete_life


@admin.register(Life)
class LifeAdmin(OwnerAdmin):
    form = LifeForm
    list_display = ["id", "name", "category", "custom_category", "tag_text", "enabled"]
    list_filter = ["enabled", "category"]
    search_fields = ["id", "name", "description", "tag_text"]

    def save_model(self, request: HttpRequest, obj: Life, form: Any, change: bool) -> None:
        form.store()
        if form.upload_note:
            self.message_user(request, form.upload_note, "warning")

    def delete_model(self, request: HttpRequest, obj: Life) -> None:
        delete_life(obj)

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Life]) -> None:
        apply_to_each(request, queryset, delete_life)


@admin.register(Consultation)
class ConsultationAdmin(ReadOnlyAdmin):
    list_display = ["at", "life", "__str__", "seconds", "input_tokens", "output_tokens", "error"]
    list_filter = ["at", "life__category"]
    search_fields = ["life__id", "life__name", "question", "answer"]


@admin.register(LifeSettings)
class LifeSettingsAdmin(SingletonAdmin):
    form = LifeSettingsForm
    list_display = ["__str__", "provider", "max_batch_size"]
