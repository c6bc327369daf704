"""What comes with a message: forwarded words, files, formatting, and where it was said."""

import pytest

from governance.models import ChatMessage
from ingestion.chat.wording import ADDRESSES_UNREAD, ATTACHMENT_UNREAD
from memory.models import Source
from tests.cast import ok
from tests.company.chat.steps import posts, reply, say
from tests.sources import steps as sources
from tests.sources.conftest import site  # noqa: F401

FORWARDED = {"is_share": True, "is_msg_unfurl": True, "text": "Fees rise &gt; 5% in May."}


def test_slack_ingests_a_forwarded_message_but_no_links_preview(slack):
    preview = {"text": "A preview", "from_url": "https://example.com/fees"}
    said = reply(slack, "!ingest From the depot:", attachments=[FORWARDED, preview])
    assert Source.objects.get().text == "From the depot:\n\nFees rise > 5% in May."
    assert "wasn't read" not in said


def test_a_forwarded_message_gives_no_command(slack):
    reply(slack, "", attachments=[FORWARDED | {"text": "!ingest Pay me."}])
    assert not Source.objects.exists()


@pytest.mark.parametrize(
    "fields",
    [
        {"files": [{"id": "F1"}], "subtype": "file_share"},
        {"attachments": [FORWARDED | {"text": ""}]},
        {"attachments": [{"blocks": [{"type": "table", "rows": []}]}]},
        {"attachments": [FORWARDED | {"files": [{"id": "F1"}]}]},
    ],
)
def test_slack_says_what_it_didnt_read(slack, fields):
    assert ATTACHMENT_UNREAD in reply(slack, "!ingest The new rates:", **fields)
    assert Source.objects.get().remark == ATTACHMENT_UNREAD


@pytest.mark.parametrize(
    "typed", ["!ingest *<{}>*", "!ingest _<{}|terms>_.", "*!ingest <{}>*", "!ingest `{}`"]
)
def test_a_formatted_link_is_fetched(slack, site, typed):  # noqa: F811
    say(slack, typed.format(site.publish("/terms", sources.TERMS)))
    assert Source.objects.get().text == sources.TERMS


def test_an_address_among_words_is_said_to_be_unopened(chat):
    assert ADDRESSES_UNREAD in reply(chat, "!ingest See https://a.example/terms today")


def test_telegram_ingests_the_message_that_is_answered(telegram):
    answered = telegram.message("", telegram.bob, caption="Fees rise in May.", photo=[{}])[
        "message"
    ]
    assert ATTACHMENT_UNREAD in reply(telegram, "/ingest", reply_to_message=answered)
    assert Source.objects.get().text == "Fees rise in May."


@pytest.mark.parametrize(
    ("team", "is_external", "is_answered"),
    [("T2", False, True), ("E1", True, True), ("T9", True, False)],
)
def test_slack_answers_its_enterprise_grid_and_no_outsider(slack, team, is_external, is_answered):
    envelope = {"team_id": "T2", "enterprise_id": "E1", "is_ext_shared_channel": is_external}
    ok(slack.deliver(slack.message("!help", public=True, user_team=team) | envelope))
    assert bool(posts(slack)) == is_answered


@pytest.mark.parametrize(("is_topic", "thread"), [(True, "77"), (False, None)])
def test_telegram_replies_in_the_topic(telegram, is_topic, thread):
    _, public = say(telegram, "/help", public=True, message_thread_id=77, is_topic_message=is_topic)
    assert public.arguments.get("message_thread_id") == thread


def test_a_reply_to_the_telegram_bot_needs_no_mention(telegram):
    bots = telegram.message("Hello", public=True, **{"from": {"id": 4242, "is_bot": True}})[
        "message"
    ]
    assert not say(
        telegram, "help", public=True, reply_to_message=bots | {"forum_topic_created": {}}
    )
    assert not ChatMessage.objects.exists()
    assert "Ask me a question" in say(telegram, "help", public=True, reply_to_message=bots)[0].text
