"""Who is told, of what, and in how many messages."""

from datetime import timedelta

import time_machine
from django.db import connection
from django.utils import timezone

from governance.actions.company import agents
from governance.jobs import runner
from governance.models import Job, JobState, Topic
from tests.cast import ok, run_jobs
from tests.company.mail import links_in
from tests.core.notifications.receiver import add, add_webhook, delivery_log, propose
from tests.steps import draft, give

ROLES = ("admin", "manager", "member", "auditor")


def in_app(person):
    return person.browser().get("/admin/notifications/").text


def told_in_app(cast, words):
    return [role for role in ROLES if words in in_app(getattr(cast, role))]


def emailed(mailbox):
    run_jobs()
    return [address.removesuffix("@acme.example") for address in mailbox.recipients]


def run_what_is_due():
    while connection.run_on_commit:
        connection.run_on_commit.pop(0)[1]()
    for _ in ("gather", "deliver"):
        for job in Job.objects.filter(state=JobState.QUEUED, due_at__lte=timezone.now()):
            runner.run(job.id)


def test_a_proposal_goes_to_its_companys_admins_and_managers(acme, globex, mailbox, receiver):
    add_webhook(globex, receiver.url)

    proposal = propose(acme.support)

    assert told_in_app(acme, proposal) == emailed(mailbox) == ["admin", "manager"]
    assert told_in_app(globex, proposal) == receiver.received == []
    link = links_in(mailbox.to(acme.manager.email))[0]
    assert "Bay 4 is shut." in acme.manager.browser().get(link).text


def test_a_lesson_goes_to_the_agents_manager_alone(acme, mailbox, model):
    assert told_in_app(acme, draft(acme, model)["id"]) == emailed(mailbox) == ["member"]


def test_with_no_manager_a_lesson_goes_to_admins_and_managers(acme, mailbox, model):
    lesson = draft(acme, model, agent="sales")

    assert told_in_app(acme, lesson["id"]) == emailed(mailbox) == ["admin", "manager"]


def test_a_draft_that_fails_goes_to_those_who_would_review_it(acme, mailbox, model):
    for _ in range(10):
        model.reply("This isn't JSON.")
    give(acme.manager.api)

    assert emailed(mailbox) == told_in_app(acme, "t finish") == ["member"]


def test_each_person_chooses_their_topics_for_each_channel(acme, mailbox):
    others = [topic for topic in Topic.values if topic != "proposed_memory"]
    acme.admin.browser().post("/admin/account/", {"in_app": Topic.values, "by_email": others})
    acme.manager.browser().post("/admin/account/", {"in_app": others, "by_email": Topic.values})

    proposal = propose(acme.support)

    assert told_in_app(acme, proposal) == ["admin"]
    assert emailed(mailbox) == ["manager"]


def test_someone_removed_before_the_burst_ends_gets_nothing(acme, mailbox):
    propose(acme.support)
    acme.admin.browser().post(f"/admin/people/{acme.manager.membership.id}/remove/")

    assert emailed(mailbox) == ["admin"]


def test_a_burst_makes_one_message_that_links_to_each_item(acme, mailbox, receiver):
    add_webhook(acme, receiver.url)
    add(acme, "chat", f"json://{receiver.host}/")

    proposals = [propose(acme.support, f"Bay {n} is shut.") for n in range(3)]

    assert emailed(mailbox) == ["admin", "manager"]
    assert len(receiver.received) == 2
    for text in [mailbox[0].get_content(), *(sent.body for sent in receiver.received)]:
        assert all(f"/admin/review/{id}/?company=acme" in text for id in proposals)


def test_a_burst_ends_after_five_quiet_seconds_or_a_minute(acme, receiver):
    add_webhook(acme, receiver.url)

    def sizes_after(seconds):
        run_what_is_due()
        clock.shift(timedelta(seconds=seconds))
        run_what_is_due()
        return [len(sent.json["data"]["items"]) for sent in receiver.received]

    with time_machine.travel(timezone.now(), tick=False) as clock:
        propose(acme.support)
        assert sizes_after(4) == []
        assert sizes_after(1.5) == [1]
        for n in range(14):
            propose(acme.support, f"Dock {n} is shut.")
            assert sizes_after(4) == [1]
        propose(acme.support, "The last dock is shut.")
        assert sizes_after(4.5) == [1, 15]


def test_no_channel_quotes_a_note_a_lesson_or_feedback(acme, mailbox, receiver, model):
    add_webhook(acme, receiver.url)
    add(acme, "chat", f"json://{receiver.host}/")
    note = acme.support.save("Bay 4 takes quince.")

    propose(acme.support, "Order more quince.")
    ok(acme.support.post("proposals", text="No more quince.", note=note["id"]))
    draft(acme, model, "Weigh the quince.", said="You forgot the quince.")

    assert set(emailed(mailbox)) == {"admin", "manager", "member"}
    assert len(receiver.received) >= 2
    said = [f"{message['Subject']} {message.get_content()}" for message in mailbox]
    said += [sent.body for sent in receiver.received]
    said += [in_app(acme.admin), in_app(acme.member), delivery_log(acme)]
    assert "quince" not in " ".join(said)


def test_a_name_adds_no_header_no_line_and_no_mention(acme, mailbox, receiver):
    name = "<!channel> @everyone [x](y) & co\r\nBcc: eve@example.com"
    agents.update(actor=acme.operator, slug="support", fields={"name": name})
    add(acme, "chat", f"mmost://{receiver.host}/token")

    propose(acme.support)

    assert emailed(mailbox) == ["admin", "manager"]
    assert mailbox[0]["Bcc"] is None
    assert " ".join(name.split()) in mailbox[0].get_content()
    chat = receiver.received[0].json["text"]
    assert "everyone" in chat
    assert [mark for mark in ("<!", "@everyone", "](", "\nBcc") if mark in chat] == []
    assert "&lt;!channel&gt;" in in_app(acme.admin)


def test_mail_that_fails_tells_admins_in_the_app(acme, dead_mail_server):
    propose(acme.support)
    run_jobs()

    assert told_in_app(acme, "t finish") == ["admin"]
    assert delivery_log(acme).count("Send again") == 2
