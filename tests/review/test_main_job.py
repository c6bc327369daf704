from governance.actions.review import decisions
from tests.cast import ok, run_jobs


def test_feedback_becomes_a_lesson_that_the_agent_reads(acme, model):
    model.reply({"lesson": "Quote totals with tax included.", "same_as": None})
    given = ok(
        acme.manager.api.post(
            "feedback", agent="support", event="changes_requested", text="You forgot the VAT."
        )
    )
    assert given["drafting"] == "queued"

    run_jobs()
    draft = ok(acme.manager.api.get(f"feedback/{given['id']}"))["proposal"]
    assert acme.support.context()["text"] == ""
    decisions.approve(
        actor=acme.member.actor, proposal_id=draft, seen_version=1, edit=decisions.Edit()
    )

    assert "Quote totals with tax included." in acme.support.context()["instructions"]
    assert acme.sales.context()["text"] == ""


def test_the_inbox_shows_a_proposal_to_a_manager(acme):
    ok(acme.support.start().post("proposals", text="Bay 4 is for returns."))

    assert "Bay 4 is for returns." in acme.manager.browser().get("/admin/").text
