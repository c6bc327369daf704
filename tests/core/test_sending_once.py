"""Reload, Back and a double tap repeat nothing and lose nothing."""

import re
from concurrent.futures import ThreadPoolExecutor
from copy import copy

import pytest
from django.db import connection

from governance.models import ApiKey, Feedback
from tests.cast import PASSWORD
from tests.oversight.scanning import tables_holding

TAB = "/admin/agents/support/feedback/"
FEEDBACK = {"event": "negative", "text": "Too slow.", "once": "one-form"}


def test_the_same_form_twice_is_carried_out_once_and_answered_alike(acme):
    browser = acme.manager.browser()

    first, second = (browser.post(TAB, FEEDBACK, follow=True) for _ in range(2))

    assert Feedback.objects.count() == 1
    assert first.redirect_chain == second.redirect_chain
    assert second.text.count("Feedback saved.") == 1


@pytest.mark.django_db(transaction=True)
def test_two_presses_at_once_are_carried_out_once(acme):
    def press(browser):
        try:
            return browser.post(TAB, FEEDBACK).status_code
        finally:
            connection.close()

    browser = acme.manager.browser()
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(press, [copy(browser) for _ in range(4)])) == [302] * 4
    assert Feedback.objects.count() == 1


@pytest.mark.parametrize("other", [{"text": "Too rude."}, {"once": "another-form"}])
def test_other_words_or_another_form_are_a_new_submission(acme, other):
    browser = acme.manager.browser()

    for sent in (FEEDBACK, FEEDBACK | other):
        browser.post(TAB, sent)

    assert Feedback.objects.count() == 2


def test_a_form_that_was_stopped_can_be_sent_again(acme):
    browser, sent = acme.manager.browser(confirmed=False), {"scopes": "read", "once": "one-form"}
    before = ApiKey.objects.count()

    assert browser.post("/admin/keys/", sent).status_code == 200
    assert browser.post("/admin/keys/", sent | {"confirm-password": PASSWORD}).status_code == 302
    assert ApiKey.objects.count() == before + 1


def test_a_new_key_survives_a_reload_and_opens_for_nobody_else(acme):
    browser, sent = acme.admin.browser(), {"scopes": "read", "once": "one-form"}
    before = ApiKey.objects.count()

    first, again = (browser.post("/admin/keys/", sent).url for _ in range(2))

    shown = {re.search(r'id="secret">(.*?)<', browser.get(one).text)[1] for one in (first, again)}
    assert (len(shown), ApiKey.objects.count()) == (1, before + 1)
    assert not tables_holding(shown.pop())
    assert acme.admin.browser().get(first).status_code == 409
