import html
import json
import logging
import re

import pytest

from governance.errors import Conflict, Invalid
from governance.models import ChatBot, ChatLink
from tests.company.chat.steps import SITE, deliver, posts, reply
from tests.oversight.pages import on_one_line
from tests.oversight.scanning import tables_holding


def test_an_admin_connects_both_and_no_secret_is_shown_stored_plain_or_logged(
    acme, services, caplog
):
    caplog.set_level(logging.DEBUG)
    slack, telegram, browser = services["slack"], services["telegram"], acme.admin.browser()
    typed = {"token": slack.token, "signing_secret": slack.secret}

    pages = [
        browser.post("/admin/settings/slack/", typed, follow=True).text,
        browser.post("/admin/settings/telegram/", {"token": telegram.token}, follow=True).text,
    ]

    assert "Connected as @minutebook in Acme" in on_one_line(pages[0])
    assert "Connected as @minutebook_bot" in pages[1]
    assert telegram.webhook == f"{SITE}/chat/telegram/{acme.company.id}"
    manifest = json.loads(html.unescape(re.search(r'"manifest">(\{.*?)</pre>', pages[0], re.S)[1]))
    events = manifest["settings"]["event_subscriptions"]
    assert events["request_url"] == f"{SITE}/chat/slack/{acme.company.id}"
    for secret in ("hushhush", slack.secret, telegram.secret):
        assert secret not in "".join(pages) + caplog.text
        assert not tables_holding(secret)


@pytest.mark.parametrize(
    ("name", "token", "said"),
    [
        ("slack", "xoxb-T1-revoked", "invalid_auth"),
        ("slack", "xoxp-T1-mine", "starts with xoxb-"),
        ("telegram", "1:revoked", "know this token"),
        ("telegram", "1:a/../b", "a number, a colon"),
    ],
)
def test_a_bad_token_is_refused_without_being_repeated(acme, name, token, said):
    typed = {"token": token, "signing_secret": "5e1f"}

    page = acme.admin.browser().post(f"/admin/settings/{name}/", typed).text

    assert said in page
    assert token not in page
    assert not ChatBot.objects.exists()


def test_a_proxys_error_page_that_quotes_the_token_goes_no_further(acme, chat, caplog):
    caplog.set_level(logging.DEBUG)
    chat.troubles.append((502, f"<h1>No route for {chat.token}</h1>"))

    with pytest.raises(Invalid, match=r"reached|502") as refusal:
        chat.connect(acme)

    assert "hushhush" not in refusal.value.message + caplog.text


def test_nothing_is_saved_if_telegram_refuses_the_address(acme, services, settings):
    settings.MINUTEBOOK_URL = "http://127.0.0.1:8000"

    with pytest.raises(Invalid, match=r"(?i)https url"):
        services["telegram"].connect(acme)

    assert not ChatBot.objects.exists()


def test_a_new_token_keeps_links_and_another_bot_ends_them(acme, chat):
    chat.connect(acme, f"{chat.token}2")
    assert "Ask me a question" in reply(chat, "help")

    chat.connect(acme, chat.token.replace("T1", "T2").replace("4242", "7"))
    assert not ChatLink.objects.exists()


def test_another_company_cant_take_the_bot_over(acme, globex, telegram):
    with pytest.raises(Conflict, match="another company"):
        telegram.connect(globex)

    assert telegram.webhook.endswith(str(acme.company.id))


def test_disconnecting_ends_links_and_waiting_messages(acme, chat):
    deliver(chat, "What about Marzipanning?")
    webhook = chat.webhook

    acme.admin.browser().post(f"/admin/settings/bots/{chat.name}/disconnect/")

    assert chat.webhook == (webhook if chat.name == "slack" else None)
    assert (posts(chat), ChatLink.objects.count(), tables_holding()) == ([], 0, set())
    chat.webhook = webhook
    assert chat.deliver(chat.message("help")).status_code == 403


def test_disconnecting_works_while_telegram_is_down_and_says_so(acme, telegram):
    telegram.troubles.append(telegram.error(502, "Bad Gateway"))

    page = acme.admin.browser().post("/admin/settings/bots/telegram/disconnect/", follow=True)

    assert "may go on trying" in page.text
    assert not ChatBot.objects.exists()
