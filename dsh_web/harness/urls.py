from django.urls import path

from dsh_web.harness.views import home

urlpatterns = [
    path("", home.home, name="home"),
    path("banners/", home.banners, name="banners"),
    path("example/", home.example, name="example"),
    path("healthz", home.healthz, name="healthz"),
]
