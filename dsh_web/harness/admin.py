from django.contrib import admin

from dsh_web.core.admin import ReadOnlyAdmin
from dsh_web.harness.models import Contact, OwnCall


@admin.register(Contact)
class ContactAdmin(ReadOnlyAdmin):
    list_display = ["harness", "at"]


@admin.register(OwnCall)
class OwnCallAdmin(ReadOnlyAdmin):
    list_display = ["key", "at"]
    search_fields = ["key"]
