from django.urls import path

from lives.cards import views
from lives.cards.exporting import FORMATS

urlpatterns = [
    path("card/", views.card, name="card"),
    *(path(f"export.{ending}", views.export, {"ending": ending}, name=f"card-{ending}") for ending in FORMATS),
    path("avatar.webp", views.avatar, name="avatar"),
    path("avatar/upload/", views.upload_avatar, name="avatar-upload"),
    path("avatar/remove/", views.remove_avatar, name="avatar-remove"),
    path("lore/settings/", views.configure_book, name="lore-settings"),
    path("lore/upload/", views.upload_book, name="lore-upload"),
    path("lore/new/", views.edit_entry, name="lore-new"),
    path("lore/<int:pk>/", views.edit_entry, name="lore-edit"),
    path("lore/<int:pk>/delete/", views.delete_entry, name="lore-delete"),
    path("greetings/<int:number>/open/<int:pk>/", views.open_with_greeting, name="greeting-open"),
    path("greetings/new/", views.add_greeting, name="greeting-new"),
    path("greetings/<int:number>/use/", views.use_greeting, name="greeting-use"),
    path("greetings/<int:number>/delete/", views.delete_greeting, name="greeting-delete"),
]
