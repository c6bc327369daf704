"""The admin site. It has our addresses only, as Django's own views would write past the actions."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from unfold.sites import UnfoldAdminSite

from governance.models import SignOn


class MinutebookSite(UnfoldAdminSite):
    def has_permission(self, request: HttpRequest) -> bool:
        """Let everyone in, as each page checks the person's role for itself."""
        return True

    def get_urls(self) -> list[Any]:
        from governance.admin.urls import urlpatterns

        return urlpatterns


site = MinutebookSite()
site.disable_action("delete_selected")


def shell(request: HttpRequest) -> dict[str, Any]:
    """Gives every template Unfold's theme, and what the install can do."""
    return {
        **site.each_context(request),
        "has_mail": bool(settings.EMAIL_HOST),
        "has_sign_on": SignOn.objects.exists,
    }
