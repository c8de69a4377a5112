from django.contrib import admin

from dsh_web.core.admin import LogAdmin, ReadOnlyAdmin
from dsh_web.harness.models import Adoption, Contact, FollowedLog, OwnCall, PendingCall, Whereabouts


@admin.register(Contact)
class ContactAdmin(ReadOnlyAdmin):
    list_display = ["harness", "at", "cwd", "unreadable"]


@admin.register(OwnCall, PendingCall, Whereabouts)
class OwnCallAdmin(ReadOnlyAdmin):
    list_display = ["key", "at"]
    search_fields = ["key"]


@admin.register(FollowedLog)
class FollowedLogAdmin(ReadOnlyAdmin):
    list_display = ["path", "harness", "offset", "until"]
    list_filter = ["harness"]
    search_fields = ["path"]


@admin.register(Adoption)
class AdoptionAdmin(LogAdmin):
    list_display = ["__str__", "finished_at"]
