from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone
from standardwebhooks import Webhook, WebhookVerificationError

from governance.jobs import runner
from governance.models import Delivery, Destination
from tests.access.pages import Page
from tests.cast import run_jobs
from tests.company.steps import tables_holding
from tests.core.notifications.receiver import DESTINATIONS, add, add_webhook, delivery_log, propose


def press(acme, button):
    acme.admin.browser().post(f"{DESTINATIONS}{Destination.objects.get().id}/{button}/")


def ids(receiver):
    return [sent.headers["webhook-id"] for sent in receiver.received]


def test_the_standard_library_verifies_the_documented_body(acme, receiver, settings):
    webhook = Webhook(add_webhook(acme, receiver.url))
    proposal = propose(acme.support)
    run_jobs()

    (sent,) = receiver.received
    body = webhook.verify(sent.body, sent.headers)

    assert (body["type"], body["data"]["company"]) == ("notifications", "acme")
    (item,) = body["data"]["items"]
    assert "proposed" in item.pop("title")
    assert item == {
        "topic": "proposed_memory",
        "id": proposal,
        "url": f"{settings.MINUTEBOOK_URL}/admin/review/{proposal}/?company=acme",
    }
    with pytest.raises(WebhookVerificationError):
        webhook.verify(sent.body.replace("acme", "acne"), sent.headers)


def test_the_secret_is_shown_once_and_stored_encrypted_as_is_the_address(acme, receiver):
    secret = add_webhook(acme, f"{receiver.url}/hushtoken")
    press(acme, "test")
    run_jobs()

    pages = acme.admin.browser().get(DESTINATIONS).text + delivery_log(acme)
    for hidden in (secret.removeprefix("whsec_"), "hushtoken"):
        assert hidden not in pages
        assert not tables_holding(hidden)


def test_only_the_chosen_topics_and_tests_are_sent(acme, receiver):
    add_webhook(acme, receiver.url, topics=["proposed_lessons"])
    propose(acme.support)
    press(acme, "test")
    run_jobs()

    assert [sent.json["data"]["items"][0]["topic"] for sent in receiver.received] == ["test"]


def test_retries_keep_the_id_and_the_documented_waits_and_are_signed_afresh(acme, receiver):
    webhook = Webhook(add_webhook(acme, receiver.url))
    receiver.statuses = [500, None, 404, 429, 503, 204]
    press(acme, "test")
    job = Delivery.objects.get().job_id

    with time_machine.travel(timezone.now(), tick=False) as clock:
        runner.run(job)
        for sent, wait in enumerate([10, 60, 300, 1800, 7200], start=1):
            for seconds, expected in [(wait - 1, sent), (2, sent + 1)]:
                clock.shift(timedelta(seconds=seconds))
                runner.run(job)
                assert len(receiver.received) == expected
            webhook.verify(receiver.received[-1].body, receiver.received[-1].headers)

    assert len(set(ids(receiver))) == 1
    log = delivery_log(acme)
    assert all(words in log for words in ("Sent", "answered 500", "be reached", "answered 204"))


def test_after_six_attempts_it_waits_for_send_again(acme, receiver):
    add_webhook(acme, receiver.url)
    receiver.statuses, browser = [500], acme.admin.browser()
    propose(acme.support)
    run_jobs()

    log = browser.get("/admin/settings/deliveries/")
    assert len(receiver.received) == log.text.count("answered 500") == 6
    assert "answered 500" in browser.get("/admin/attention/").text

    receiver.statuses = [200]
    (again,) = [tag["action"] for _, tag in Page(log).tags if "/run/" in tag.get("action", "")]
    browser.post(again)
    run_jobs()

    assert ids(receiver) == ids(receiver)[:1] * 7
    assert "Send again" not in delivery_log(acme)


def test_a_redirect_isnt_followed_even_to_an_allowed_host(acme, receiver, forbidden, settings):
    settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = [receiver.host, forbidden.host]
    add_webhook(acme, receiver.url)
    receiver.redirect_to(forbidden)
    press(acme, "test")
    run_jobs()

    assert forbidden.received == []
    assert "answered 307" in delivery_log(acme)


def test_the_address_is_checked_when_added_and_when_sending(acme, receiver, forbidden, settings):
    assert "public address" in add(acme, "webhook", forbidden.url).text
    add_webhook(acme, receiver.url)
    settings.MINUTEBOOK_ALLOWED_FETCH_HOSTS = []

    press(acme, "test")
    run_jobs()

    assert receiver.received == []
    assert "public address" in delivery_log(acme)


def test_removing_a_webhook_stops_what_was_on_its_way(acme, receiver):
    add_webhook(acme, receiver.url)
    press(acme, "test")
    propose(acme.support)

    press(acme, "remove")
    run_jobs()

    assert receiver.received == []
