from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import path
from django.views.i18n import set_language

from dsh_web.core.views import account, endpoints

urlpatterns = [
    path("sign-in/", account.sign_in, name="sign-in"),
    path("sign-in/language/", login_not_required(set_language), name="set-language"),
    path("sign-in/<str:secret>", account.sign_in_with_link, name="sign-in-link"),
    path("sign-out/", LogoutView.as_view(), name="sign-out"),
    path("settings/password/", account.password, name="password"),
    path("settings/models/", endpoints.overview, name="models"),
    path("settings/models/new/", endpoints.edit, name="endpoint"),
    path("settings/models/new/try/", endpoints.check_draft, name="endpoint-try"),
    path("settings/models/new/list/", endpoints.list_draft_models, name="endpoint-list"),
    path("settings/models/test/", endpoints.check, name="endpoint-test"),
    path("settings/models/<int:pk>/", endpoints.edit, name="endpoint"),
    path("settings/models/<int:pk>/try/", endpoints.check_draft, name="endpoint-try"),
    path("settings/models/<int:pk>/list/", endpoints.list_draft_models, name="endpoint-list"),
    path("settings/models/<int:pk>/test/", endpoints.check, name="endpoint-test"),
    path("settings/models/<int:pk>/delete/", endpoints.delete, name="endpoint-delete"),
]
