"""The inbox for patches, tasks and lessons from transcripts."""

import pytest

from governance.models import Proposal
from memory.models import Document, Note, Task
from tests.cast import ok, run_jobs
from tests.items.test_transcript_pages import end, say
from tests.oversight.pages import words_on

POLICY = "# Returns\n\nCustomers have 30 days.\n\nRefunds go to the card.\n"
CORRECTION = "Please always put the order number in the first line of a reply."


@pytest.fixture
def policy(acme):
    return ok(acme.manager.api.post("company/documents", path="returns.md", text=POLICY))


def propose(cast, **fields):
    return Proposal.objects.get(id=ok(cast.support.start().post("proposals", **fields))["id"])


def review(person, proposal):
    return person.browser().get(f"/admin/review/{proposal.id}/")


def approve(person, proposal, **typed):
    """Sends the form as the page drew it, with a browser's line breaks."""
    form = review(person, proposal).context["form"]
    drawn = {field.name: field.value() for field in form if field.value() not in (None, False)}
    sent = {name: str(value).replace("\n", "\r\n") for name, value in (drawn | typed).items()}
    page = f"/admin/review/{proposal.id}/"
    return person.browser().post(page, sent | {"decision": "approve"}, follow=True)


def lesson_from_transcript(cast, model, lesson, refines=None):
    working = cast.support.start()
    say(working, CORRECTION)
    end(working)
    found = {"quote": CORRECTION, "lesson": lesson, "same_as": None, "refines": refines}
    model.answer = lambda body: {"people": [], "topics": [], "decisions": [], "lessons": [found]}
    run_jobs()
    return Proposal.objects.get()


def test_a_patch_shows_whole_paragraphs_and_needs_the_check_for_trusted_ones(acme, policy):
    patch = propose(acme, path="returns.md", old="30", new="60")

    response = review(acme.manager, patch)

    shown = words_on(response)
    assert "Customers have 30 days. Added Customers have 60 days. 1 unchanged paragraph" in shown
    assert "data-needs-check" in response.text
    assert "only in the browser" in words_on(approve(acme.manager, patch))
    approved = approve(acme.manager, patch, checked="on", promised="instruction")
    assert "Every agent gets the new words as an instruction." in words_on(approved)
    assert f'/admin/documents/{policy["id"]}/">See the document' in approved.text


@pytest.mark.parametrize("ending", ["days.", "weeks."])
def test_white_space_in_a_patch_survives_the_form(acme, policy, ending):
    words = "\n\n    Keep the box for ten {}  \n"
    patch = propose(
        acme, path="returns.md", old="\n\nRefunds", new=words.format("days.") + "\nRefunds"
    )
    typed = words.format(ending) + "\nRefunds"

    response = approve(acme.manager, patch, text=typed)

    assert "gets the new words as information" in words_on(response)
    assert Document.objects.get().text == POLICY.replace("\n\nRefunds", typed)


def test_a_patch_to_a_changed_document_shows_the_conflict(acme, policy):
    patch = propose(acme, path="returns.md", append="Keep the box.")
    ok(acme.manager.api.patch(f"documents/{policy['id']}", old="30", new="14"))

    shown = words_on(review(acme.manager, patch))

    assert "has changed since this was proposed" in shown
    assert "Added Customers have 14 days." in shown
    assert "Approved." in words_on(approve(acme.manager, patch))


def test_a_patch_that_no_longer_fits_can_only_be_declined(acme, policy):
    patch = propose(acme, path="returns.md", old="30", new="60")
    ok(acme.manager.api.patch(f"documents/{policy['id']}", old="30", new="14"))

    shown = words_on(review(acme.manager, patch))

    assert "no longer fits the document" in shown
    assert "Approve as" not in shown


def test_a_new_library_document_can_be_approved(acme):
    patch = propose(acme, path="new.md", text="Paper ships flat.")

    assert "A new library document, new.md" in words_on(review(acme.manager, patch))
    assert "See the document" in words_on(approve(acme.manager, patch))


def test_a_handover_shows_its_terms_and_links_to_the_new_task(acme):
    fields = {"title": "Quote 12 desks", "done_when": "They have it", "priority": "high"}
    old = ok(acme.support.start().post("tasks", **fields))
    handover = propose(acme, assignee="sales", task=old["id"])

    shown = words_on(review(acme.manager, handover))
    approved = approve(acme.manager, handover)

    assert "Done when They have it Priority High Hands over Quote 12 desks" in shown
    assert "sales gets the task as information to check." in words_on(approved)
    assert f"/admin/tasks/{Task.objects.get(agent__slug='sales').id}/" in approved.text


def test_bulk_approval_takes_a_task_and_skips_a_patch(acme, policy):
    waiting = [
        propose(acme, assignee="sales", text="Quote 12 desks"),
        propose(acme, path="returns.md", append="Keep the box."),
    ]
    browser = acme.manager.browser()
    listed = words_on(browser.get("/admin/company-memory/"))

    chosen = {"item": [f"{one.id}:1" for one in waiting], "decision": "approve"}
    shown = words_on(browser.post("/admin/review/several/", chosen, follow=True))

    assert "Task for sales" in listed
    assert "Change to a document for every agent" in listed
    assert "sales gets the task" in shown
    assert "A change to returns.md Skipped." in shown


def test_a_lesson_from_a_transcript_links_there_for_those_who_may_read_it(acme, model):
    lesson = lesson_from_transcript(acme, model, "Put the order number in the first line.")

    theirs, another = review(acme.member, lesson), review(acme.manager, lesson)

    assert CORRECTION in words_on(theirs)
    assert "<mark>Put the order number" in theirs.text
    assert f"around={lesson.message_id}" in theirs.text
    assert "around=" not in another.text


def test_a_refinement_shows_its_diff_and_stays_with_its_agent(acme, model):
    acme.support.start().save("Open each reply with a greeting.", kind="lesson")
    lesson = lesson_from_transcript(acme, model, "Open each reply with its reference.", refines=1)

    response = review(acme.manager, lesson)

    assert "A refinement of a lesson" in words_on(response)
    assert "<del>" in response.text
    assert "to_company" not in response.text
    assert "Approve as information" in words_on(response)
    assert "gets it as information" in words_on(approve(acme.manager, lesson, tags=""))
    assert Note.objects.get().text == lesson.text


def test_a_proposal_names_the_marked_paragraph_that_it_repeats(acme):
    words = "The depot in Wakefield shuts at noon on Fridays."
    ok(acme.support.start(outside=True).post("documents", path="MEMORY.md", text=words))
    working = acme.support.start()
    working.context()
    ok(working.post("proposals", text=words))

    response = review(acme.manager, Proposal.objects.get())

    assert "<mark>The depot" in response.text
    assert "In MEMORY.md" in words_on(response)
