from django.urls import path

from governance.models import ChatService
from governance.webhooks import views

urlpatterns = [
    path(f"{name}/<uuid:company_id>", views.receive, {"service": name}, name=f"{name}_webhook")
    for name in ChatService.values
]
