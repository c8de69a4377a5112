from django.contrib import admin

from dsh_web.core.admin import ReadOnlyAdmin, SingletonAdmin
from lives.models import Consultation, Life, LifeSettings


@admin.register(Life)
class LifeAdmin(ReadOnlyAdmin):
    list_display = ["id", "name", "category", "custom_category", "tag_text", "enabled"]
    list_filter = ["enabled", "category"]
    search_fields = ["id", "name", "description", "tag_text"]


@admin.register(Consultation)
class ConsultationAdmin(ReadOnlyAdmin):
    list_display = ["at", "life", "__str__", "seconds", "input_tokens", "output_tokens", "error"]
    list_filter = ["at", "life__category"]
    search_fields = ["life__id", "life__name", "question", "answer"]


@admin.register(LifeSettings)
class LifeSettingsAdmin(SingletonAdmin):
    list_display = ["__str__", "max_batch_size"]
