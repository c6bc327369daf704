"""The pages for Slack and Telegram."""

from django.urls import path

from governance.admin.views import chat

urlpatterns = [
    path("settings/slack/", chat.slack, name="slack"),
    path("settings/telegram/", chat.telegram, name="telegram"),
    path("settings/bots/<slug:service>/disconnect/", chat.disconnect, name="disconnect_bot"),
    path("account/chat/", chat.links, name="chat_links"),
    path("account/chat/<uuid:id>/remove/", chat.remove_link, name="remove_chat_link"),
]
