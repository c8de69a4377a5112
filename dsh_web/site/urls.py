from django.urls import path

from dsh_web.site import story

urlpatterns = [
    path("senses/<slug:slug>/sessions/<int:pk>/", story.show, name="session"),
]
