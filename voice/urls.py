from datetime import date

from django.urls import path, register_converter

from voice import api, views


class DayConverter:
    regex = r"\d{4}-\d\d-\d\d"
    to_python = staticmethod(date.fromisoformat)
    to_url = staticmethod(str)


register_converter(DayConverter, "day")

urlpatterns = [
    path("dsh-inner-voice-api", api.last_three_days),
    path("settings/voice/", views.diary, name="voice"),
    path("settings/voice/export.md", views.export, {"kind": "md"}, name="voice-markdown"),
    path("settings/voice/export.json", views.export, {"kind": "json"}, name="voice-json"),
    path("settings/voice/entries/<int:pk>/", views.change, name="voice-entry"),
    path("settings/voice/entries/<int:pk>/delete/", views.delete, name="voice-entry-delete"),
    path("settings/voice/days/<day:day>/", views.change, name="voice-day"),
    path("settings/voice/days/<day:day>/delete/", views.delete, name="voice-day-delete"),
    path("settings/voice/marks/<slug:slug>/", views.marks, name="voice-marks"),
    path("settings/voice/resume/", views.resume, name="voice-resume"),
    path("settings/voice/settings/", views.configure, name="voice-settings"),
    path("settings/voice/settings/try/", views.try_prompt, name="voice-try"),
]
