"""What people do in a browser, and what they can then reach."""

import base64
import hmac
import re
import time

from django.db import connection
from django.test import Client

from tests.cast import PASSWORD

NEW_PASSWORD = "another-long-phrase"


def sign_in(email, password=PASSWORD):
    browser = Client()
    browser.post("/accounts/login/", {"login": email, "password": password})
    return browser


def opens(browser, slug="acme"):
    response = browser.get("/admin/projects/", {"company": slug})
    return response.status_code == 200 and not asks_to_confirm(response)


def asks_to_confirm(response):
    return 'id="confirm"' in response.text


def issues_key(browser, slug="acme", **answer):
    """Whether a step that needs “Confirm it's you” goes through."""
    form = {f"confirm-{name}": value for name, value in answer.items()}
    response = browser.post("/admin/keys/", {"scopes": "read", "company": slug} | form, follow=True)
    assert response.status_code == 200
    return not asks_to_confirm(response)


def invite(cast, email, role="member"):
    page = cast.admin.browser().post("/admin/people/", {"email": email, "role": role}, follow=True)
    return re.search(r"http://[\w.:]+/invitation/[\w-]+", page.text)[0]


def join(link, password=NEW_PASSWORD):
    browser = Client()
    browser.post(link, {"name": "Noor", "password": password})
    return browser


def remove(cast, person):
    return cast.admin.browser().post(f"/admin/people/{person.membership.id}/remove/", follow=True)


def role_of(cast, email):
    return cast.company.memberships.filter(user__email=email).values_list("role", flat=True).first()


def code_for(secret):
    """What an authenticator app shows now, by RFC 6238."""
    digest = hmac.digest(base64.b32decode(secret), int(time.time() // 30).to_bytes(8), "sha1")
    start = digest[-1] & 15
    return f"{(int.from_bytes(digest[start : start + 4]) & 0x7FFFFFFF) % 10**6:06}"


def at_own_settings(person):
    """allauth's pages ask for the password once more, however fresh the sign-in."""
    browser = sign_in(person.email)
    browser.post("/accounts/reauthenticate/", {"password": PASSWORD})
    return browser


def add_second_factor(person):
    """The app's secret, and the recovery codes."""
    browser = at_own_settings(person)
    secret = browser.get("/accounts/2fa/totp/activate/").context["form"].secret
    shown = browser.post("/accounts/2fa/totp/activate/", {"code": code_for(secret)}, follow=True)
    return secret, shown.context["unused_codes"]


def tables_holding(text):
    with connection.cursor() as cursor:
        searches = [
            f"SELECT '{table}' FROM {table} t WHERE strpos(t::text, %(text)s) > 0"
            for table in connection.introspection.table_names(cursor)
        ]
        cursor.execute(" UNION ".join(searches), {"text": text})
        return {table for (table,) in cursor.fetchall()}
