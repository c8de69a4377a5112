from django.urls import path

from senses.pages import hearing, mind, sessions, settings, temperaments

urlpatterns = [
    path("senses/", mind.show, name="senses"),
    path("senses/<slug:slug>/", mind.show, name="senses"),
    path("senses/<slug:slug>/log/", mind.log, name="senses-log"),
    path("senses/<slug:slug>/log/<int:pk>/correct/", hearing.correct, name="senses-correct"),
    path("senses/<slug:slug>/sessions/", sessions.index, name="sessions"),
    path("senses/<slug:slug>/log/take-back/", mind.take_back, name="senses-take-back"),
    path("senses/<slug:slug>/log/restore/", mind.restore, name="senses-restore"),
    path("senses/<slug:slug>/retract/", mind.retract, name="senses-retract"),
    path("senses/<slug:slug>/loops/", mind.change_loop, name="senses-loops"),
    path("senses/<slug:slug>/loops/add/", mind.add_loop, name="senses-loop-add"),
    path("senses/<slug:slug>/loops/resolve/", mind.resolve_loop, name="senses-loop-resolve"),
    path("senses/<slug:slug>/loops/reopen/", mind.reopen_loop, name="senses-loop-reopen"),
    path("senses/<slug:slug>/loops/resolved/", mind.resolved_loops, name="senses-resolved"),
    path("senses/<slug:slug>/reset/", mind.reset, name="senses-reset"),
    path("settings/senses/", settings.workspaces, name="senses-settings"),
    path("settings/senses/workspaces/add/", settings.add_workspace, name="workspace-add"),
    path("settings/senses/workspaces/<int:pk>/", settings.save_workspace, name="workspace-save"),
    path("settings/senses/workspaces/<int:pk>/default/", settings.save_as_default, name="workspace-default"),
    path("settings/senses/workspaces/<int:pk>/remove/", settings.remove, name="workspace-remove"),
    path("settings/senses/watch/", settings.watch_seen, name="senses-watch"),
    path("settings/senses/switches/", settings.switches, name="senses-switches"),
    path("settings/senses/hear/", hearing.try_sentence, name="senses-hear"),
    path("settings/senses/temperaments/", temperaments.index, name="temperaments"),
    path("settings/senses/temperaments/new/", temperaments.edit, name="temperament"),
    path("settings/senses/temperaments/<int:pk>/", temperaments.edit, name="temperament"),
    path("settings/senses/temperaments/<int:pk>/delete/", temperaments.delete, name="temperament-delete"),
    path("settings/senses/temperaments/<str:name>.yaml", temperaments.export, name="temperament-export"),
]
