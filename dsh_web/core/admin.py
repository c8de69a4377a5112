import json
from collections.abc import Callable, Iterable
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.models import ADDITION, CHANGE, DELETION, LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import CASCADE, Model, QuerySet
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


class PrivateAdmin(admin.ModelAdmin[Any]):
    """Recent actions name a row by its number, so that text which was changed or deleted does not live on there."""

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        return self._log(request, [obj], ADDITION, message)[0]

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        return self._log(request, [obj], CHANGE, message)[0]

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        return self._log(request, queryset, DELETION, "")

    def _log(self, request: HttpRequest, rows: Iterable[Model], action: int, message: Any) -> list[LogEntry]:
        kind = ContentType.objects.get_for_model(self.model)
        return LogEntry.objects.bulk_create(
            LogEntry(
                user_id=request.user.pk,
                content_type=kind,
                object_id=str(row.pk),
                object_repr=f"#{row.pk}",
                action_flag=action,
                change_message=json.dumps(message) if isinstance(message, list) else message,
            )
            for row in rows
        )


class ReadOnlyAdmin(PrivateAdmin):
    """For rows that only the app writes."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class LogAdmin(ReadOnlyAdmin):
    """For rows that go only with their owner: deleting one alone would falsify the record."""

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class OwnerAdmin(PrivateAdmin):
    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Django would list every row of their logs, and ask for the right to delete each. This counts them."""
        counts = {self.opts.verbose_name_plural: len(objs)}
        for relation in self.opts.related_objects:
            if relation.on_delete is CASCADE:
                owned = relation.related_model._default_manager.filter(**{f"{relation.field.name}__in": objs})
                counts[owned.model._meta.verbose_name_plural] = owned.count()
        return [str(each) for each in objs], {name: count for name, count in counts.items() if count}, set(), []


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
