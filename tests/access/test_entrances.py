"""The ways in: signing in, the set-up link and invitations. There is no sign-up."""

from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from governance.actions.company import invitations, setup
from governance.models import Membership
from memory.models import Company, User
from tests.cast import PASSWORD

pytestmark = pytest.mark.django_db

FIRST_ADMIN = {
    "company_name": "Acme",
    "time_zone": "UTC",
    "name": "Ada",
    "email": "ada@acme.example",
    "password": PASSWORD,
}


def sign_in(client, email, password=PASSWORD, **options):
    return client.post("/accounts/login/", {"login": email, "password": password}, **options)


def is_signed_in(client):
    return "_auth_user_id" in client.session


def later(**delay):
    return time_machine.travel(timezone.now() + timedelta(**delay))


def invite(cast, email):
    return invitations.invite(actor=cast.admin.actor, email=email, role="member")[1]


def test_signing_in_counts_as_confirming(acme, client):
    sign_in(client, acme.admin.email)

    client.post("/admin/keys/", {"scopes": "read", "label": "fresh"})

    assert acme.company.keys.filter(label="fresh").exists()


def test_five_wrong_passwords_lock_an_account_for_a_while_wherever_they_come_from(acme, client):
    email = acme.admin.email
    for attempt in range(5):
        spelling, host = (email.upper(), "localhost") if attempt % 2 else (email, "127.0.0.1")
        sign_in(client, spelling, "wrong", REMOTE_ADDR=f"192.0.2.{attempt}", HTTP_HOST=host)

    assert "Too many" in sign_in(client, email).text
    assert not is_signed_in(client)
    with later(minutes=10):
        sign_in(client, email)
        assert is_signed_in(client)


def test_one_address_cant_try_a_password_on_many_accounts(acme, client):
    with time_machine.travel(timezone.now(), tick=False):
        for attempt in range(10):
            headers = {"X-Forwarded-For": f"192.0.2.{attempt}"}
            sign_in(client, f"person{attempt}@acme.example", headers=headers)
        sign_in(client, acme.admin.email)

    assert not is_signed_in(client)


def test_a_failed_sign_in_doesnt_say_whether_the_account_exists(acme, client):
    known, unknown = (
        sign_in(client, email, "wrong").context["form"].errors
        for email in (acme.admin.email, "nobody@acme.example")
    )

    assert known
    assert known == unknown


def test_signing_in_never_leads_to_another_site(acme, client):
    response = sign_in(client, acme.admin.email, query_params={"next": "https://other.example/"})

    assert response["Location"] == "/admin/"


@pytest.mark.parametrize(
    "path",
    ["/accounts/signup/", "/accounts/email/", "/accounts/password/set/", "/admin/auth/user/add/"],
)
def test_there_is_no_sign_up(client, path):
    form = {"email": "eve@example.com", "password1": PASSWORD, "password2": PASSWORD}

    assert client.get(path).status_code == client.post(path, form).status_code == 404
    assert not User.objects.exists()


def test_the_set_up_link_works_once(client):
    link = setup.setup_path()

    assert client.post(link, FIRST_ADMIN).status_code == 302
    assert client.get("/admin/people/").status_code == 200

    second = FIRST_ADMIN | {"company_name": "Other", "email": "eve@other.example"}
    assert Client().get(link).status_code == Client().post(link, second).status_code == 404
    assert (Company.objects.count(), User.objects.count()) == (1, 1)
    assert setup.setup_path() is None


def test_an_altered_or_old_set_up_link_is_dead(client):
    link = setup.setup_path()

    assert client.post(link[:-4] + "0000", FIRST_ADMIN).status_code == 404
    with later(days=2):
        assert client.post(link, FIRST_ADMIN).status_code == 404
    assert not User.objects.exists()


def test_no_page_gives_the_set_up_link_away(client):
    for path in ("/", "/admin/", "/setup/guess"):
        response = client.get(path, follow=True)
        assert "/setup/setup" not in response.text + str(response.redirect_chain)
    assert setup.setup_path().startswith("/setup/setup")


def test_an_invitation_works_once_and_for_its_own_role(acme, client):
    link = invite(acme, "new@acme.example")
    form = {"name": "New", "password": PASSWORD, "role": "admin", "email": "eve@other.example"}

    assert client.post(link, form).status_code == 302
    assert Membership.objects.get(user__email="new@acme.example").role == "member"
    assert Client().post(link, form).status_code == 404


def test_an_invitation_expires(acme, client):
    link = invite(acme, "new@acme.example")

    with later(days=8):
        assert client.get(link).status_code == 404


def test_an_invitation_never_opens_an_account_that_exists(acme, globex, client):
    user = globex.admin.membership.user

    client.post(invite(acme, user.email), {"name": "Eve", "password": "a-new-long-phrase"})

    user.refresh_from_db()
    assert not is_signed_in(client)
    assert user.check_password(PASSWORD)
    assert not user.memberships.filter(company=acme.company).exists()
