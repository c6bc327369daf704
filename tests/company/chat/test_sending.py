import json
from datetime import timedelta

from django.utils import timezone

from governance.actions.company import chat_links
from governance.models import Job, JobKind, SourceAudit
from ingestion.chat.answering import WRITE_FIRST
from tests.company.chat.steps import deliver, posts, reply, run_once, say
from tests.oversight.scanning import WORD, tables_holding
from tests.sources import steps as sources
from tests.steps import company_note

MARKUP = "<!channel> <@U1> <https://a.example|Note> [Note](https://a.example) *bold* <b>&</b>"
LIVE = "@someone /audit #tag a.example https://a.example tg://user?id=1 10.0.0.1"


def answering(cast, model, words):
    company_note(cast, "Refunds take five days.")
    model.answer = lambda body: {"answer": words, "citations": [1]}


def test_slack_gets_memory_as_plain_text(acme, slack, model):
    answering(acme, model, f"{MARKUP}\u202e")

    [post] = say(slack, "Refunds?")

    assert post.text.startswith(f"{MARKUP}\n")
    assert [label for label, _ in post.links] == ["Note"]
    assert not set("<>") & set(post.arguments["text"])
    for option in ("mrkdwn", "link_names", "unfurl_links", "unfurl_media"):
        assert post.arguments[option] is False


def test_telegram_gets_memory_as_plain_text_with_all_that_it_would_link_as_code(
    acme, telegram, model
):
    answering(acme, model, f"{MARKUP} {' '.join([LIVE] * 30)}")

    parts = say(telegram, "Refunds?")

    assert parts[0].text.startswith(MARKUP)
    entities = [entity for part in parts for entity in part.arguments["entities"]]
    as_code = [entity["text"] for entity in entities if entity["type"] == "code"]
    assert as_code[-210:] == LIVE.split() * 30
    for part in parts:
        assert "parse_mode" not in part.arguments
        assert json.loads(part.arguments["link_preview_options"])["is_disabled"]


def test_a_long_answer_is_split_and_loses_nothing(acme, chat, model):
    words = f"{'🙂' * 2500} {'refund ' * 700}end"
    answering(acme, model, words)

    parts = [post.text for post in say(chat, "Refunds?")]

    assert "".join(parts).startswith(words)
    assert max(len(part.encode("utf-16-le")) // 2 for part in parts) <= chat.most


def test_a_short_limit_is_sat_out_without_asking_the_model_again(acme, chat, model):
    answering(acme, model, "Five days.")
    chat.limit(0)

    assert "Five days." in reply(chat, "Refunds?")
    assert len(model.requests) == 1


def test_a_long_limit_puts_the_job_off_and_the_code_still_counts(acme, chat):
    deliver(chat, f"link {chat_links.issue_code(actor=acme.member.actor)}", chat.bob)
    chat.limit(120)
    began = timezone.now()

    job = run_once()

    assert (job.state, job.attempts, chat.posts) == ("queued", 0, [])
    assert job.due_at >= began + timedelta(seconds=120)
    [post] = posts(chat)
    assert acme.member.email in post.text


def test_an_outage_doesnt_make_the_work_happen_twice(acme, slack, model):
    sources.finds(model)

    slack.troubles.append((503, "Down"))
    assert "I've added" in reply(slack, f"!ingest {sources.TERMS}")
    slack.limit(120)
    assert "Memory agrees" in reply(slack, "!audit")
    assert SourceAudit.objects.count() == 1


def test_a_job_that_gives_up_names_the_cause_and_keeps_no_words(chat):
    chat.troubles.extend([(502, f"No route for {chat.token}")] * 3)

    assert say(chat, f"What is {WORD}?") == []

    job = Job.objects.get(kind=JobKind.ANSWER_CHAT)
    assert (job.state, job.error.split()[0]) == ("failed", chat.name.capitalize())
    assert not tables_holding() | tables_holding("hushhush")


def test_a_sender_whom_telegram_wont_reach_is_asked_to_write_first(acme, telegram):
    company_note(acme, "Refunds take five days.")
    telegram.troubles.append(telegram.error(403, "Forbidden: bot was blocked by the user"))

    [post] = say(telegram, f"{telegram.mention} Refunds?", public=True)

    assert (post.to, post.text) == (telegram.channel, WRITE_FIRST)
    assert Job.objects.get(kind=JobKind.ANSWER_CHAT).state == "done"


def test_a_channel_that_takes_no_posts_doesnt_hold_up_the_result(acme, slack, model):
    sources.finds(model)
    sources.add(acme)
    slack.troubles.extend([None, None, (200, {"ok": False, "error": "restricted_action"})])

    _, result = say(slack, "!audit", public=True)

    assert "Memory agrees" in result.text
