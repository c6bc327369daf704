from governance.actions.oversight import erasing, withdrawing
from memory.models import Note, Session
from tests.steps import company_note, row

WORDS = "Codeword marzipan-otter opens the store."


def test_withdrawing_a_session_reaches_those_opened_from_it(acme):
    parent = acme.support.start()
    note = parent.start().save(WORDS)

    plan = withdrawing.preview(actor=acme.admin.actor, root=Session.objects.get(id=parent.session))

    assert (len(plan.leaving("session")), plan.leaving("note")) == (2, [row(note)])


def test_erasing_offers_notes_that_quote_the_words_in_any_field(acme):
    note = company_note(acme, WORDS)
    fields = [{"summary": WORDS}, {"tags": [WORDS]}, {"metadata": {"was": WORDS.upper()}}]
    copies = [acme.support.save(f"Copy {n}.", **field) for n, field in enumerate(fields)]
    acme.support.save("Unrelated.")

    plan = erasing.preview(actor=acme.admin.actor, root=Note.objects.get(id=note["id"]))

    assert [related.item for related in plan.related] == [row(copy) for copy in copies]
