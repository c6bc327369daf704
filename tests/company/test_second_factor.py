import pytest
from django.core.management import CommandError, call_command

from tests.company.steps import (
    add_second_factor,
    at_own_settings,
    code_for,
    issues_key,
    opens,
    sign_in,
    tables_holding,
)
from tests.steps import later


def sign_in_with(person, code):
    browser = sign_in(person.email)
    browser.post("/accounts/2fa/authenticate/", {"code": code})
    return browser


def test_signing_in_takes_the_password_and_then_an_unused_code(acme):
    secret, _ = add_second_factor(acme.admin)

    with later(minutes=2):
        code = code_for(secret)
        assert not opens(sign_in(acme.admin.email))
        assert not opens(sign_in_with(acme.admin, "wrong"))
        assert opens(sign_in_with(acme.admin, code))
        assert not opens(sign_in_with(acme.admin, code))


def test_a_recovery_code_signs_in_once(acme):
    _, codes = add_second_factor(acme.admin)

    assert opens(sign_in_with(acme.admin, codes[0]))
    assert not opens(sign_in_with(acme.admin, codes[0]))
    assert opens(sign_in_with(acme.admin, codes[1]))


def test_a_wrong_code_sets_nothing_up(acme):
    browser = at_own_settings(acme.admin)
    browser.get("/accounts/2fa/totp/activate/")

    assert browser.post("/accounts/2fa/totp/activate/", {"code": "wrong"}).status_code == 200
    assert opens(sign_in(acme.admin.email))


def test_either_kind_of_code_confirms_its_you_once(acme):
    secret, codes = add_second_factor(acme.admin)

    with later(minutes=2):
        for code in (code_for(secret), codes[0]):
            browser, another = (acme.admin.browser(confirmed=False) for _ in range(2))
            assert not issues_key(browser)
            assert issues_key(browser, code=code)
            assert issues_key(browser)
            assert not issues_key(another, code=code)


def test_a_code_confirms_nobody_but_its_owner(acme):
    _, codes = add_second_factor(acme.admin)

    assert not issues_key(acme.manager.browser(confirmed=False), code=codes[0])


def test_guessing_codes_is_throttled(acme):
    _, codes = add_second_factor(acme.admin)
    browser = acme.admin.browser(confirmed=False)
    for guess in range(5):
        assert not issues_key(browser, code=f"guess-{guess}")

    assert not issues_key(browser, code=codes[0])
    with later(minutes=10):
        assert issues_key(browser, code=codes[0])


def test_the_secret_and_the_codes_are_stored_encrypted(acme):
    secret, codes = add_second_factor(acme.admin)

    assert not tables_holding(secret)
    assert not tables_holding(f'"{codes[0]}')


def test_a_browser_left_open_cant_read_or_remove_the_second_factor(acme):
    _, codes = add_second_factor(acme.admin)
    stale = acme.admin.browser(confirmed=False)

    assert codes[0] not in stale.get("/accounts/2fa/recovery-codes/download/").text
    stale.post("/accounts/2fa/totp/deactivate/")
    assert not opens(sign_in(acme.admin.email))


def test_the_operator_can_remove_a_lost_second_factor(acme):
    add_second_factor(acme.admin)

    call_command("remove_second_factor", acme.admin.email.upper())

    assert opens(sign_in(acme.admin.email))
    assert "person.second_factor_removed" in acme.auditor.api.get("audit-events").text
    with pytest.raises(CommandError, match="no second factor"):
        call_command("remove_second_factor", acme.admin.email)
    with pytest.raises(CommandError, match="person"):
        call_command("remove_second_factor", "nobody@acme.example")
