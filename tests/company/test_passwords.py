import pytest
from django.test import Client

from tests.company.mail import links_in
from tests.company.steps import NEW_PASSWORD, add_second_factor, opens, remove, sign_in
from tests.steps import later


def ask_for_reset(email, **options):
    return Client().post("/accounts/password/reset/", {"email": email}, **options)


def reset_link(mailbox, email):
    (link,) = [link for link in links_in(mailbox.to(email)) if "/reset/key/" in link]
    return link


def reset(link, password=NEW_PASSWORD):
    browser = Client()
    page = browser.get(link, follow=True).request["PATH_INFO"]
    browser.post(page, {"password1": password, "password2": password})
    return browser


def test_an_emailed_link_sets_a_password_once_and_ends_other_sign_ins(acme, mailbox):
    email, open_browser = acme.member.email, sign_in(acme.member.email)
    ask_for_reset(email)

    reset(reset_link(mailbox, email))
    reset(reset_link(mailbox, email), "a-third-long-phrase")

    assert opens(sign_in(email, NEW_PASSWORD))
    assert not opens(sign_in(email))
    assert not opens(open_browser)


def test_an_old_link_sets_nothing(acme, mailbox):
    ask_for_reset(acme.member.email)

    with later(days=4):
        reset(reset_link(mailbox, acme.member.email))

    assert opens(sign_in(acme.member.email))


def test_the_link_names_the_install_whatever_host_was_asked(acme, mailbox, settings):
    ask_for_reset(acme.member.email, headers={"Host": "localhost:9"})

    assert reset_link(mailbox, acme.member.email).startswith(settings.MINUTEBOOK_URL + "/")


def test_unknown_and_closed_accounts_get_the_same_answer_and_no_mail(acme, mailbox):
    remove(acme, acme.auditor)
    addresses = (acme.member.email, acme.auditor.email, "nobody@acme.example")

    assert len({ask_for_reset(email)["Location"] for email in addresses}) == 1
    assert mailbox.recipients == [acme.member.email]


def test_a_reset_doesnt_get_round_the_second_factor(acme, mailbox):
    add_second_factor(acme.member)
    ask_for_reset(acme.member.email)

    browser = reset(reset_link(mailbox, acme.member.email))

    acme.member.membership.user.refresh_from_db()
    assert acme.member.membership.user.check_password(NEW_PASSWORD)
    assert not opens(browser)
    assert not opens(sign_in(acme.member.email, NEW_PASSWORD))


def test_with_no_mail_server_the_page_names_the_operators_command(acme):
    assert "changepassword" in ask_for_reset(acme.member.email).text


@pytest.mark.parametrize("email", ["member@acme.example", "nobody@acme.example"])
def test_a_dead_mail_server_is_said_plainly_with_or_without_an_account(
    acme, dead_mail_server, email
):
    response = ask_for_reset(email)

    assert response.status_code == 503
    assert "no email was sent" in response.text


def test_a_refused_message_is_logged_and_answered_as_for_no_account(acme, mailbox, caplog):
    mailbox.answer = "451 Try later"

    answers = [ask_for_reset(email) for email in (acme.member.email, "nobody@acme.example")]

    assert len({(answer.status_code, answer["Location"]) for answer in answers}) == 1
    assert "The mail server didn't take a message" in caplog.text
