from django.contrib import admin
from django.urls import include, path

from dsh_web.core.api import build_api, unknown_route
from dsh_web.core.views.account import admin_sign_in

APPS = ("dsh_web.harness", "senses", "senses.notices", "voice", "lives", "lives.chat", "lives.memory")
api = build_api(*(f"{app}.api.router" for app in APPS), "dsh_web.site.presence.router")

admin.site.site_header = admin.site.site_title = "dsh-web"

urlpatterns = [
    path("", include("dsh_web.site.urls")),
    path("", include("dsh_web.harness.urls")),
    path("chat/", include("lives.chat.urls")),
    path("", include("lives.urls")),
    path("", include("lives.memory.urls")),
    path("settings/lives/@<slug:id>/", include("lives.cards.urls")),
    path("", include("voice.urls")),
    path("", include("senses.urls")),
    path("", include("dsh_web.core.urls")),
    path("api/v1/", api.urls),
    path("api/<path:route>", unknown_route),
    path("admin/login/", admin_sign_in),
    path("admin/", admin.site.urls),
]
