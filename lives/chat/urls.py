from django.urls import path

from lives.chat import table_views, views

urlpatterns = [
    path("", views.new, name="chat-new"),
    path("all/", views.index, name="chats"),
    path("pick/", views.pick, name="chat-pick"),
    path("standalone/", views.start_standalone, name="chat-standalone"),
    path("table/", table_views.new, name="table-new"),
    path("table/carry-on/", table_views.carry_on, name="table-carry-on"),
    path("<int:pk>/round/", table_views.another_round, name="table-round"),
    path("<int:pk>/summary/", table_views.sum_up, name="table-summary"),
    path("<int:pk>/pick/", table_views.pick, name="table-pick"),
    path("<int:pk>/", views.conversation, name="chat"),
    path("<int:pk>/before/<int:before>/", views.conversation, name="chat-earlier"),
    path("<int:pk>/from/<int:last>/", views.news, name="chat-news"),
    path("panel/", views.panel, name="chat-panel"),
    path("attachments/<int:pk>/remove/", views.remove_attachment, name="chat-detach"),
    path("<int:pk>/send/", views.send, name="chat-send"),
    path("<int:pk>/rename/", views.rename, name="chat-rename"),
    path("<int:pk>/delete/", views.delete, name="chat-delete"),
    path("<int:pk>/change/", views.change, name="chat-change"),
    path("<int:pk>/export.md", views.export, name="chat-export"),
    path("replies/<int:pk>/", views.reply, name="chat-reply"),
    path("replies/<int:pk>/stop/", views.stop, name="chat-stop"),
    path("replies/<int:pk>/retry/", views.retry, name="chat-retry"),
    path("replies/<int:pk>/praise/", views.praise, name="chat-praise"),
    path("replies/<int:pk>/rebuke/", views.rebuke, name="chat-rebuke"),
]
