"""Tells which company a request is for, before it has a thread. This authorises nothing."""

from uuid import UUID

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore

from governance.access import keys
from governance.models import Membership


def company_of_key(authorization: str) -> UUID | None:
    try:
        return keys.find(keys.secret_in(authorization)).company_id
    except keys.NoValidKey:
        return None


def company_of_sign_in(cookie: str) -> UUID | None:
    """Return the company that the person last had open, or else their first."""
    session = SessionStore(cookie)
    if SESSION_KEY not in session:
        return None
    theirs = Membership.objects.filter(user_id=session[SESSION_KEY]).order_by("created_at")
    by_slug = dict(theirs.values_list("company__slug", "company_id"))
    return by_slug.get(session.get("company", ""), next(iter(by_slug.values()), None))
