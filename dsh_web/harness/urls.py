from django.urls import path

from dsh_web.harness.views import connections

urlpatterns = [
    path("settings/connections/", connections.harnesses, name="connections"),
    path("settings/connections/tokens/", connections.tokens, name="tokens"),
    path("settings/connections/plugins/", connections.adoption, name="adoption"),
    path("settings/connections/sessions/<slug:harness>/", connections.adopt_sessions, name="adopt-sessions"),
]
