"""How django-allauth behaves here."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.http import HttpRequest

from memory.models import User


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def reauthenticate(self, user: User, password: str) -> bool:
        """The address is on the user itself. allauth's own table of addresses isn't used."""
        return bool(self.authenticate(self.request, email=user.email, password=password) == user)

    def _get_login_attempts_cache_key(self, request: HttpRequest, **credentials: Any) -> str:
        """By account alone. allauth adds the Host header, which would multiply the tries."""
        return str(credentials.get("email", "")).lower()

    def add_message(
        self, request: HttpRequest, level: int, template: str = "", *a: Any, **k: Any
    ) -> None:
        if template != "account/messages/logged_in.txt":
            super().add_message(request, level, template, *a, **k)
