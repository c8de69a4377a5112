from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _

from dsh_web.core.errors import Problem
from dsh_web.core.forms import EndpointForm
from dsh_web.core.models import (
    DailyUsage,
    Endpoint,
    Heartbeat,
    ModelChoice,
    PasswordAttempt,
    Preferences,
    SignInLink,
    Token,
)
from dsh_web.core.tokens import create_token


def apply_to_each(request: HttpRequest, rows: QuerySet[Any], action: Callable[[Any], object]) -> None:
    for row in rows:
        try:
            action(row)
        except Problem as problem:
            messages.error(request, f"{row}: {problem}")


class ReadOnlyAdmin(admin.ModelAdmin[Any]):
    """For rows that only the app writes."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class LogAdmin(ReadOnlyAdmin):
    """For rows that go only with their owner: deleting one alone would falsify the record."""

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class OwnerAdmin(admin.ModelAdmin[Any]):
    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every row of their logs, and ask for the right to delete each."""
        return [str(each) for each in objs], {}, set(), []


class SingletonAdmin(admin.ModelAdmin[Any]):
    def get_queryset(self, request: HttpRequest) -> Any:
        self.model.load()
        return super().get_queryset(request)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


@admin.register(Preferences)
class PreferencesAdmin(SingletonAdmin):
    list_display = ["__str__", "language"]


@admin.register(Token)
class TokenAdmin(admin.ModelAdmin[Token]):
    list_display = ["name", "scope", "created_at"]
    list_filter = ["scope"]
    search_fields = ["name"]

    def has_change_permission(self, request: HttpRequest, obj: Token | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Token, form: Any, change: bool) -> None:
        secret = create_token(obj.name, obj.scope)
        obj.pk = Token.objects.get(name=obj.name).pk
        messages.warning(request, _("Copy the token now. It is not shown again: %(token)s") % {"token": secret})


@admin.register(SignInLink)
class SignInLinkAdmin(ReadOnlyAdmin):
    list_display = ["user", "expires_at"]
    search_fields = ["user__username"]


@admin.register(PasswordAttempt)
class PasswordAttemptAdmin(ReadOnlyAdmin):
    list_display = ["at", "address"]
    search_fields = ["address"]
    exclude = ["account"]


@admin.register(Heartbeat)
class HeartbeatAdmin(ReadOnlyAdmin):
    list_display = ["name", "at"]


@admin.register(Endpoint)
class EndpointAdmin(admin.ModelAdmin[Endpoint]):
    form = EndpointForm
    list_display = ["name", "profile", "url", "model"]
    list_filter = ["profile"]
    search_fields = ["name", "url", "model"]


@admin.register(ModelChoice)
class ModelChoiceAdmin(admin.ModelAdmin[ModelChoice]):
    list_display = ["purpose", "endpoint", "model"]


@admin.register(DailyUsage)
class DailyUsageAdmin(ReadOnlyAdmin):
    list_display = ["day", "purpose", "calls", "input_tokens", "output_tokens"]
    list_filter = ["purpose", "day"]
