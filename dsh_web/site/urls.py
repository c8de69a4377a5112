from django.urls import path

from dsh_web.site import home, story

urlpatterns = [
    path("", home.home, name="home"),
    path("banners/", home.banners, name="banners"),
    path("example/", home.example, name="example"),
    path("healthz", home.healthz, name="healthz"),
    path("senses/<slug:slug>/sessions/<int:pk>/", story.show, name="session"),
]
