from django.urls import path

from dsh_web.harness.views import connections

urlpatterns = [
    path("settings/connections/", connections.harnesses, name="connections"),
    path("settings/connections/connect/", connections.connect, name="connect"),
    path("settings/connections/disconnect/", connections.disconnect, name="disconnect"),
    path("settings/connections/tokens/", connections.tokens, name="tokens"),
    path("settings/connections/tokens/revoke/", connections.revoke, name="token-revoke"),
    path("settings/connections/plugins/", connections.adoption, name="adoption"),
    path("settings/connections/plugins/adopt/", connections.adopt_plugins, name="adopt-plugins"),
    path("settings/connections/plugins/switch/", connections.switch, name="switch-plugins"),
    path("settings/connections/sessions/<slug:harness>/", connections.adopt_sessions, name="adopt-sessions"),
]
