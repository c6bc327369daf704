from tests.company.steps import at_own_settings, code_for


def test_turning_on_two_factor_tells_you_to_save_the_recovery_codes(acme):
    browser, address = at_own_settings(acme.admin), "/accounts/2fa/totp/activate/"
    assert "Save them somewhere" in browser.get("/accounts/2fa/").text
    secret = browser.get(address).context["form"].secret

    page = browser.post(address, {"code": code_for(secret)}, follow=True)

    assert "Save your recovery codes" in page.text
    assert "\n".join(page.context["unused_codes"]) in page.text
