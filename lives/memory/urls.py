from django.urls import path

from lives.memory import views

urlpatterns = [
    path("settings/lives/@<slug:id>/memories/", views.index, name="memories"),
    path("settings/lives/@<slug:id>/memories/add/", views.add, name="memory-add"),
    path("settings/lives/@<slug:id>/memories/on/", views.turn_on, name="memory-on"),
    path("settings/lives/@<slug:id>/memories/off/", views.turn_off, name="memory-off"),
    path("settings/lives/@<slug:id>/memories/<int:pk>/", views.edit, name="memory-edit"),
    path("settings/lives/@<slug:id>/memories/<int:pk>/pin/", views.pin, name="memory-pin"),
    path("settings/lives/@<slug:id>/memories/<int:pk>/unpin/", views.unpin, name="memory-unpin"),
    path("settings/lives/@<slug:id>/memories/<int:pk>/delete/", views.delete, name="memory-delete"),
    path("chat/<int:pk>/off-the-record/", views.off_the_record, name="chat-off-record"),
    path("chat/<int:pk>/on-the-record/", views.on_the_record, name="chat-on-record"),
]
