from django.urls import path

from dsh_web.harness.views import connections, home

urlpatterns = [
    path("", home.home, name="home"),
    path("banners/", home.banners, name="banners"),
    path("example/", home.example, name="example"),
    path("settings/connections/", connections.harnesses, name="connections"),
    path("settings/connections/tokens/", connections.tokens, name="tokens"),
    path("settings/connections/plugins/", connections.adoption, name="adoption"),
    path("settings/connections/sessions/<slug:harness>/", connections.adopt_sessions, name="adopt-sessions"),
    path("healthz", home.healthz, name="healthz"),
]
