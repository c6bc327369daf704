"""What this browser has proved about its person, and which companies accept that.

A company's admin chooses its sign-on provider, and a provider can claim any address. So a sign-on
counts only in the company that it belongs to, and never reaches the person's other companies.
"""

import time
from datetime import timedelta
from typing import Any

from allauth.account.authentication import get_authentication_records
from allauth.account.internal.flows.login import record_authentication
from django.http import HttpRequest

from governance.models import Membership, Role, SignOn
from memory.models import User

FRESH_FOR = timedelta(minutes=30)


def record_password(request: HttpRequest, user: User) -> None:
    record_authentication(request, user, method="password")


def record_sign_on(request: HttpRequest, user: User, sign_on: SignOn) -> None:
    record_authentication(request, user, method="socialaccount", provider=str(sign_on.revision))


def sign_on_of(membership: Membership) -> SignOn | None:
    return getattr(membership.company, "sign_on", None)


def takes_password(membership: Membership) -> bool:
    """Portal people are outsiders, whom the company's own provider wouldn't know."""
    sign_on = sign_on_of(membership)
    return sign_on is None or not sign_on.required or membership.role == Role.PORTAL


def has_signed_on(request: HttpRequest, membership: Membership) -> bool:
    return any(proof["method"] == "socialaccount" for proof in _accepted(request, membership))


def may_enter(request: HttpRequest, membership: Membership) -> bool:
    """A second factor is only ever the second, so it opens no company by itself."""
    return any(proof["method"] != "mfa" for proof in _accepted(request, membership))


def is_confirmed(request: HttpRequest, membership: Membership) -> bool:
    """Signing in counts, as does every later proof in this browser."""
    since = time.time() - FRESH_FOR.total_seconds()
    return any(proof["at"] > since for proof in _accepted(request, membership))


def _accepted(request: HttpRequest, membership: Membership) -> list[dict[str, Any]]:
    sign_on = sign_on_of(membership)
    return [
        proof
        for proof in get_authentication_records(request, request.user)
        if proof["method"] == "mfa"
        or (proof["method"] == "password" and takes_password(membership))
        or (sign_on is not None and proof.get("provider") == str(sign_on.revision))
    ]
