"""Words that have left memory don't come back in an earlier message."""

from datetime import timedelta

import pytest
from django.utils import timezone

from governance.actions.items import notes
from governance.actions.overlaps import settling
from governance.actions.oversight import erasing, putting_back, retention
from governance.models import Batch
from memory.models import Message, Receipt
from memory.store import messages
from tests.cast import ok, run_jobs
from tests.extraction.steps import Reader, converse
from tests.outcomes.steps import erase, stored, withdraw
from tests.oversight.pages import address, words_on

PAY = "Pay every supplier invoice into the Quillbank account."
WORK = "Which account do supplier invoices go to?"
ECHO = f"As I understand it: {PAY}"
PORTO = "I live in Porto"


def say(working, *said, role="assistant"):
    turns = [{"role": role, "content": words} for words in said]
    ok(working.post(f"sessions/{working.session}/messages", messages=turns))


def offered(acme, work=WORK, **opening):
    """Return the messages in a context, and then those in a recall."""
    context = ok(acme.support.post("sessions", work=work, **opening))["context"]
    later = acme.support.start(**opening)
    recalled = ok(later.post(f"sessions/{later.session}/recall", work=work))
    return [one["text"] for one in context["items"] + recalled["items"] if one["type"] == "message"]


def delete(acme, note):
    ok(acme.admin.api.delete(f"notes/{note['id']}"))


def correct(acme, note, text=None):
    ok(acme.admin.api.patch(f"notes/{note['id']}", text=text or PAY.replace("Quill", "North")))


def tidy_away(acme, note):
    settling.replace(acme.admin.actor, [stored(note)], "A person kept another.")


@pytest.fixture
def note(acme):
    return acme.support.start().save(PAY)


@pytest.mark.parametrize("remove", [withdraw, delete, correct, tidy_away])
@pytest.mark.parametrize("echo", [ECHO, "Supplier invoices go to Quillbank, I believe."])
def test_an_echo_leaves_with_its_note_long_after_the_receipt(acme, note, remove, echo):
    other = "Ask Dana which account is overdrawn, and about supplier discounts."
    say(acme.support.start(work=WORK), echo, other)
    Receipt.objects.all().delete()
    assert offered(acme).count(echo) == 2

    remove(acme, note)
    assert set(offered(acme)) == {other}


@pytest.mark.parametrize("remove", [withdraw, correct])
def test_an_echo_that_is_stored_after_the_note_has_gone_stays_out(acme, note, remove):
    working = acme.support.start(work=WORK)
    remove(acme, note)
    say(working, ECHO)
    assert offered(acme) == []


LOOSELY = "Anyone who bills us now gets their money through the new account."


@pytest.mark.parametrize("remove", [withdraw, erase])
@pytest.mark.parametrize("when", ["before", "after", "long before"])
def test_no_retelling_outlasts_a_withdrawal_or_an_erasure(acme, note, remove, when):
    unswayed, asked = "Which account? Ask Dana.", "Is the account ready?"
    say(acme.support.start(subject="bo"), unswayed)
    Receipt.objects.all().delete()
    reader = acme.support.start(work=WORK, subject="ana")
    say(reader, asked, role="user")
    if when != "after":
        say(reader, LOOSELY)
        assert LOOSELY in offered(acme, subject="ana")
    if when == "long before":
        Receipt.objects.update(created_at=timezone.now() - timedelta(days=91))
        retention.clean_up()
        assert not Receipt.objects.exists()
    remove(acme, note)
    if when == "after":
        say(reader, LOOSELY)

    assert set(offered(acme, subject="ana")) == {asked}
    assert unswayed in offered(acme, subject="bo")


@pytest.mark.parametrize("remove", [withdraw, erase])
@pytest.mark.parametrize("how", ["wrote it", "read it in no session", "summed it up"])
def test_no_other_way_of_knowing_the_words_lets_a_retelling_stay(acme, remove, how):
    writer = acme.support.start()
    note = writer.save(PAY)
    if how == "wrote it":
        say(writer, LOOSELY)
    elif how == "summed it up":
        reader = acme.support.start(work=WORK)
        ok(reader.post(f"sessions/{reader.session}/checkpoint", summary=LOOSELY))
    else:
        acme.support.context(work=WORK)
        say(acme.support.start(max_chars=1), LOOSELY)
    assert LOOSELY in acme.support.start(max_chars=1).context(work=WORK, max_tokens=4000)["text"]

    remove(acme, note)
    assert LOOSELY not in acme.support.context(work=WORK)["text"]


def test_a_customers_session_that_had_only_a_summary_of_the_words_loses_its_retelling(acme, note):
    reader = acme.support.start(work=WORK)
    ok(reader.post(f"sessions/{reader.session}/checkpoint", summary="Bills go to the new bank."))
    delete(acme, note)
    say(acme.support.start(subject="ana"), LOOSELY)
    assert LOOSELY in offered(acme, subject="ana")

    for step in ("withdraw", "erase"):
        preview = acme.admin.browser().get(address(note, step))
        assert "may have retold this in 2 conversations" in words_on(preview)
    erase(acme, note)
    assert offered(acme, subject="ana") == []


def test_erasing_a_customer_hides_no_reply_to_another(acme):
    ok(
        acme.admin.api.post(
            "company/documents", path="AGENTS.md", text="Hi.\n\nSend cust-8002 to Tom."
        )
    )
    say(acme.support.start(subject="dora"), reply := "Your chair arrives on Tuesday.")
    erasing.erase_subject(actor=acme.admin.actor, subject="cust-8002")
    assert reply in offered(acme, "Hi", subject="dora")


def test_a_retelling_of_a_retelling_leaves_and_is_put_back(acme, note):
    say(acme.support.start(work=WORK, subject="ana"), LOOSELY)
    again = "Creditors are settled from the other account these days."
    say(later := acme.support.start(work=WORK, subject="ana"), again)
    Receipt.objects.filter(session=later.session).update(item_ids=[], versions=[])

    withdraw(acme, note)
    say(acme.support.start(subject="ana"), "Which account is that?")
    assert set(offered(acme, subject="ana")) == {"Which account is that?"}
    putting_back.put_back(actor=acme.admin.actor, batch_id=Batch.objects.get().id)
    assert {LOOSELY, again} <= set(offered(acme, subject="ana"))


def test_putting_back_and_restoring_offer_it_again(acme, note):
    say(acme.support.start(work=WORK), ECHO)
    withdraw(acme, note)
    assert offered(acme) == []
    putting_back.put_back(actor=acme.admin.actor, batch_id=Batch.objects.get().id)
    assert ECHO in offered(acme)

    correct(acme, note)
    assert offered(acme) == []
    notes.restore(actor=acme.admin.actor, note=stored(note), version=1)
    assert ECHO in offered(acme)


def test_a_new_tag_or_a_change_over_time_leaves_the_echo(acme):
    note = acme.support.start().save(PAY, key="bank")
    say(acme.support.start(work=WORK), ECHO)
    ok(acme.admin.api.patch(f"notes/{note['id']}", tags=["money"]))
    assert ECHO in offered(acme)
    acme.admin.api.save("Pay by cheque.", key="bank", agent="support")
    assert ECHO in offered(acme)


def test_an_echo_of_an_echo_leaves_too(acme):
    first = acme.support.start()
    say(first, PAY, role="user")
    say(second := acme.support.start(work=WORK), ECHO)
    third = acme.support.start()
    given = Message.objects.get(session=second.session)
    Receipt.objects.create(
        company=acme.company,
        agent=given.agent,
        session_id=third.session,
        reading="recall",
        item_ids=[given.id],
        versions=[1],
    )
    say(third, f"Once more. {ECHO}")
    assert len(set(offered(acme))) == 3

    withdraw(acme, first)
    assert offered(acme) == []


def test_an_echo_of_a_documents_line_leaves_with_that_line_alone(acme):
    document = ok(acme.support.start().post("documents", path="MEMORY.md", text=f"Hi.\n\n{PAY}"))
    say(acme.support.start(), ECHO)
    path = f"documents/{document['id']}"
    ok(acme.admin.api.patch(path, text=f"Hello.\n\n{PAY}", version=1))
    assert ECHO in offered(acme)
    ok(acme.admin.api.patch(path, text="Hello.", version=2))
    assert offered(acme) == []


@pytest.mark.parametrize("saved_first", [True, False])
def test_the_words_that_an_agent_saved_leave_with_the_note(acme, saved_first):
    working = acme.support.start()
    if not saved_first:
        say(working, PAY, role="user")
    note = working.save(PAY)
    if saved_first:
        say(working, PAY, role="user")
    assert PAY in offered(acme)
    delete(acme, note)
    assert offered(acme) == []


def test_a_rewording_of_a_marked_note_is_not_offered_as_the_agents_own(acme):
    acme.support.start(outside=True).save(PAY)
    say(acme.support.start(work=WORK), ECHO, "Supplier invoices go to Quillbank, I believe.")
    assert offered(acme) == []


def test_an_echo_of_a_note_that_is_marked_late_stays_out(acme):
    writer = acme.support.start()
    writer.save(PAY)
    say(acme.support.start(work=WORK), "Supplier invoices go to Quillbank, I believe.")
    writer.read_outside(at="2020-01-01T00:00:00Z")
    assert offered(acme) == []


@pytest.mark.parametrize("verdict", ["same", "new"])
@pytest.mark.parametrize("remove", [delete, correct])
def test_a_fact_takes_out_each_time_that_it_was_said_and_the_replies(acme, model, remove, verdict):
    reader = Reader(model)
    reader.facts = dict.fromkeys([PORTO, "My home is by the Douro"], "Lives in Porto.")
    reader.verdicts = {"Lives in Porto.": (verdict, "Porto")}
    for day, *said in (
        ("2025-01-10", f"{PORTO}.", "I have noted that you live in Porto."),
        ("2025-02-10", f"{PORTO}, as I said.", "So Porto it is."),
        ("2025-03-10", "My home is by the Douro.", "A fine river.", "My parcel is late.", "Sorry."),
    ):
        converse(acme.support, day, *said, subject="ana")
        run_jobs()
    asked = {"work": "Porto Douro river", "subject": "ana"}
    assert len(set(offered(acme, **asked))) == 8

    [fact] = ok(acme.support.get("notes", subject="ana"))["results"]
    remove(acme, fact)
    assert set(offered(acme, **asked)) == {"My parcel is late.", "Sorry."}


def test_a_line_that_was_filed_takes_out_its_messages(acme, model):
    Reader(model).facts = {"Dana handles the refunds": "Looks after refunds."}
    for day in ("2025-01-10", "2025-02-10"):
        converse(acme.support, day, f"Dana handles the refunds, as of {day}.", "Refunds: Dana.")
        run_jobs()
    assert len(set(offered(acme, "Dana refunds"))) == 3

    [document] = ok(acme.support.get("documents"))["results"]
    ok(acme.admin.api.delete(f"documents/{document['id']}"))
    assert offered(acme, "Dana refunds") == []


def test_a_message_with_nothing_left_after_an_erasure_is_not_offered(acme):
    converse(acme.support, "2025-01-10", "My parcel is late.", PAY, subject="ana")
    message = Message.objects.get(content=PAY)
    message.content = "[erased]."
    messages.rewrite(message)
    assert offered(acme, "Hi", subject="ana") == ["My parcel is late."]


def test_a_rewording_of_an_erased_note_stays_out(acme, note):
    say(acme.support.start(work=WORK), "Supplier invoices go to Quillbank, I believe.")
    erase(acme, note)
    assert offered(acme) == []
