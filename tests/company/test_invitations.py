from django.core import mail

from tests.cast import run_jobs
from tests.company.mail import links_in
from tests.company.steps import NEW_PASSWORD, invite, join, opens, role_of, sign_in, tables_holding
from tests.steps import later

NOOR = "noor@acme.example"


def test_with_no_mail_server_the_link_to_copy_lets_a_person_in_once(acme, client):
    link = invite(acme, NOOR, "manager")
    run_jobs()

    assert mail.outbox == []
    assert opens(join(link))
    assert role_of(acme, NOOR) == "manager"
    assert not opens(join(link, "a-third-long-phrase"))
    assert client.get(link).status_code == 404
    assert opens(sign_in(NOOR, NEW_PASSWORD))


def test_the_link_is_emailed_and_never_stored_as_it_is(acme, mailbox):
    link = invite(acme, NOOR)

    assert tables_holding(NOOR)
    assert not tables_holding(link.rsplit("/", 1)[1])
    run_jobs()
    assert mailbox.recipients == [NOOR]
    assert links_in(mailbox.to(NOOR)) == [link]


def test_the_link_to_copy_works_while_the_mail_server_is_down(acme, dead_mail_server):
    link = invite(acme, NOOR)
    run_jobs()

    assert "Send again" in acme.admin.browser().get("/admin/settings/deliveries/").text
    assert opens(join(link))


def test_a_link_lasts_seven_days(acme, client):
    link = invite(acme, NOOR)

    with later(days=6, hours=23):
        assert client.get(link).status_code == 200
    with later(days=7, minutes=1):
        join(link)
    assert role_of(acme, NOOR) is None


def test_a_cancelled_invitation_is_dead_and_isnt_emailed(acme, mailbox):
    link = invite(acme, NOOR)

    acme.admin.browser().post(f"/admin/invitations/{acme.company.invitations.get().id}/cancel/")
    run_jobs()
    join(link)

    assert role_of(acme, NOOR) is None
    assert mailbox == []


def test_inviting_again_ends_the_earlier_link(acme, mailbox):
    first, second = invite(acme, NOOR, "admin"), invite(acme, NOOR.upper(), "auditor")
    run_jobs()

    assert links_in(mailbox.to(NOOR)) == [second]
    assert not opens(join(first))
    assert opens(join(second))
    assert role_of(acme, NOOR) == "auditor"


def test_a_weak_password_doesnt_use_up_the_link(acme):
    link = invite(acme, NOOR)

    assert not opens(join(link, "password"))
    assert opens(join(link))


def test_someone_with_an_account_accepts_by_signing_in_as_themselves(acme, globex):
    email = globex.member.email
    link = invite(acme, email, "auditor")

    globex.admin.browser().post(link)
    assert role_of(acme, email) is role_of(acme, globex.admin.email) is None

    browser = sign_in(email)
    browser.post(link, {"password": NEW_PASSWORD})

    assert role_of(acme, email) == "auditor"
    assert opens(browser, "acme")
    assert opens(sign_in(email), "globex")
