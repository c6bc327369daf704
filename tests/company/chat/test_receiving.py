import json

import pytest
from django.test import Client

from governance.actions.oversight import retention
from governance.models import ChatBot, ChatMessage, Job, JobKind
from tests.cast import Cast, ok
from tests.company.chat.steps import SITE, deliver, posts, reply
from tests.oversight.scanning import WORD, tables_holding
from tests.races.threads import at_once
from tests.steps import CREDENTIAL, later


def test_a_request_without_the_right_proof_is_refused_before_it_is_read(chat):
    body, path = json.dumps(chat.message("help")).encode(), chat.webhook.removeprefix(SITE)
    wrong = chat.proof(body, secret="another")

    refused = [
        chat.deliver(body, **wrong),
        chat.deliver(b"\xff not JSON", **wrong),
        chat.deliver(body, **dict.fromkeys(wrong, "é")),
        chat.deliver(body, **dict.fromkeys(wrong, "9" * 400)),
        Client().post(path, body, "application/json"),
        Client().post(path, {"text": "help"}, headers=chat.proof(body)),
    ]

    assert {response.status_code for response in refused} == {403}
    assert not ChatMessage.objects.exists()
    assert ChatBot.objects.get().heard_at is None


def test_slacks_signature_covers_the_body_and_lasts_five_minutes(slack):
    body = json.dumps(slack.message("help")).encode()

    assert slack.deliver(body, **slack.proof(body, age=400)).status_code == 403
    assert slack.deliver(body + b" ", **slack.proof(body)).status_code == 403
    assert slack.deliver(body, **slack.proof(body, age=200)).status_code == 200


def test_slack_gets_its_challenge_back(slack):
    assert ok(slack.deliver({"type": "url_verification", "challenge": "c"})) == {"challenge": "c"}
    assert ChatBot.objects.get().heard_at


def test_a_signed_body_of_the_wrong_shape_is_a_400(chat):
    for body in (b" ", b"[]", b"[" * 5000, b"{}", chat.message(7), chat.message("a", "9" * 99)):
        assert chat.deliver(body).status_code == 400
    assert "hold the answer" in reply(chat, "a\x00b")


def test_a_redelivery_is_handled_once_even_after_the_answer(chat):
    message = chat.message("help")

    ok(chat.deliver(message))
    ok(chat.deliver(message))
    assert chat.posts == []
    assert len(posts(chat)) == 1
    ok(chat.deliver(message))
    assert posts(chat) == []


def test_a_mention_that_comes_as_two_events_is_handled_once(slack):
    message = slack.message(slack.mention, public=True)
    mention = slack.message(slack.mention, public=True, type="app_mention")
    mention["event"]["ts"] = message["event"]["ts"]
    del mention["event"]["channel_type"]

    ok(slack.deliver(mention))
    ok(slack.deliver(message))

    private, public = posts(slack)
    assert "Ask me a question" in private.text
    assert public.arguments["thread_ts"] == message["event"]["ts"]


def test_two_deliveries_at_once_are_handled_once(transactional_db, services):
    slack = services["slack"]
    slack.connect(Cast("acme"))
    # Or each would be held at noting that it was heard, before the part that matters.
    ok(slack.deliver({"type": "url_verification"}))
    message = slack.message("help")

    responses = at_once(lambda: slack.deliver(message), lambda: slack.deliver(message))

    assert [response.status_code for response in responses] == [200, 200]
    assert Job.objects.filter(kind=JobKind.ANSWER_CHAT).count() == 1


def test_slack_ignores_bots_edits_outsiders_and_chatter(slack):
    for payload in [
        slack.message("help", bot_id="B2"),
        slack.message("help", "UBOT"),
        slack.message("help", subtype="message_changed"),
        slack.message(slack.mention, public=True, type="app_mention", edited={"ts": "1"}),
        slack.message("!help", public=True, user_team="T2"),
        slack.message("!help", public=True, team="T2"),
        slack.message("help", public=True),
        slack.message("help", public=True, channel_type="mpim"),
        slack.message("!deploy <@UOTHER>", public=True),
        slack.message("", type="channel_created", channel={"id": "C2"}),
        {"type": "app_rate_limited", "team_id": "T1"},
    ]:
        ok(slack.deliver(payload))
        assert not ChatMessage.objects.exists(), payload


def test_telegram_ignores_bots_edits_anonymous_senders_and_chatter(telegram):
    for payload in [
        telegram.message("/help", **{"from": {"id": 101, "is_bot": True}}),
        {"update_id": 1, "edited_message": telegram.message("/help")["message"]},
        telegram.message("/help", public=True, sender_chat={"id": -1001}),
        telegram.message("/audit@another_bot", public=True),
        telegram.message("ask @minutebook_bot2", public=True),
        telegram.message("help", public=True),
        telegram.message("", sticker={}),
    ]:
        ok(telegram.deliver(payload))
        assert not ChatMessage.objects.exists(), payload


def test_words_are_kept_only_until_handled_and_credentials_never(chat):
    deliver(chat, f"Does {WORD} use {CREDENTIAL}?")
    assert (tables_holding(), tables_holding(CREDENTIAL)) == ({"governance_chatmessage"}, set())

    posts(chat)
    assert not tables_holding()


@pytest.mark.parametrize(("gap", "rows"), [({"hours": 2}, 1), ({"days": 3}, 0)])
def test_cleaning_up_drops_words_that_no_worker_took(slack, gap, rows):
    deliver(slack, f"What is {WORD}?")

    with later(**gap):
        retention.clean_up()

    assert (tables_holding(), ChatMessage.objects.count()) == (set(), rows)
    assert ["send it again" in post.text for post in posts(slack)] == [True] * rows
