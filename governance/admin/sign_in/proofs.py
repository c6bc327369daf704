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
# How far a provider's clock may run ahead of ours.
CLOCK_SKEW = timedelta(minutes=5)


def record_password(request: HttpRequest, user: User) -> None:
    record_authentication(request, user, method="password")


def record_sign_on(request: HttpRequest, user: User, sign_on: SignOn, auth_time: object) -> None:
    """Record a sign-on, with when the provider says that it last asked the person who they are.

    A provider answers from its own session without asking, so the answer alone confirms nobody.
    """
    now, asked_at = time.time(), 0.0
    if isinstance(auth_time, int | float) and 0 < auth_time <= now + CLOCK_SKEW.total_seconds():
        asked_at = min(auth_time, now)
    record_authentication(
        request, user, method="socialaccount", provider=str(sign_on.revision), asked_at=asked_at
    )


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
    proofs = _accepted(request, membership)
    if sign_on_fell_short(request, membership):
        records = get_authentication_records(request, request.user)
        proofs += [proof for proof in records if proof["method"] == "password"]
    since = time.time() - FRESH_FOR.total_seconds()
    return any(_proved_at(proof) > since for proof in proofs)


def sign_on_fell_short(request: HttpRequest, membership: Membership) -> bool:
    """Return whether the latest sign-on came with no word that the person had just been asked.

    A password then confirms, even where it opens nothing: that provider may never confirm anyone.
    """
    sign_ons = [one for one in _accepted(request, membership) if one["method"] == "socialaccount"]
    if not sign_ons:
        return False
    return bool(sign_ons[-1]["at"] - _proved_at(sign_ons[-1]) >= FRESH_FOR.total_seconds())


def _proved_at(proof: dict[str, Any]) -> float:
    return float(proof.get("asked_at", 0) if proof["method"] == "socialaccount" else proof["at"])


def _accepted(request: HttpRequest, membership: Membership) -> list[dict[str, Any]]:
    sign_on = sign_on_of(membership)
    return [
        proof
        for proof in get_authentication_records(request, request.user)
        if proof["method"] == "mfa"
        or (proof["method"] == "password" and takes_password(membership))
        or (sign_on is not None and proof.get("provider") == str(sign_on.revision))
    ]
