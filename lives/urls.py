from django.urls import path

from lives.views import asking, cast, transfer

urlpatterns = [
    path("settings/lives/", cast.index, name="lives"),
    path("settings/lives/new/", cast.edit, name="life-new"),
    path("settings/lives/new/fill/", cast.fill, name="life-new-fill"),
    path("settings/lives/suggest-id/", cast.suggest, name="life-suggest"),
    path("settings/lives/starter/", cast.add_starter, name="life-starter"),
    path("settings/lives/settings/", cast.configure, name="lives-settings"),
    path("settings/lives/import/", transfer.import_files, name="lives-import"),
    path("settings/lives/export.zip", transfer.export_all, name="lives-export"),
    path("settings/lives/category/", asking.category, name="life-category"),
    path("settings/lives/@<slug:id>/", asking.life, name="life"),
    path("settings/lives/@<slug:id>/edit/", cast.edit, name="life-edit"),
    path("settings/lives/@<slug:id>/fill/", cast.fill, name="life-fill"),
    path("settings/lives/@<slug:id>/duplicate/", cast.duplicate, name="life-duplicate"),
    path("settings/lives/@<slug:id>/enable/", cast.enable, name="life-enable"),
    path("settings/lives/@<slug:id>/disable/", cast.disable, name="life-disable"),
    path("settings/lives/@<slug:id>/delete/", cast.delete, name="life-delete"),
    path("settings/lives/@<slug:id>/change/", cast.change, name="life-change"),
    path("settings/lives/@<slug:id>/export.md", transfer.export_one, name="life-export"),
]
