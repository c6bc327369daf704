"""What an item holds depends on which withdrawals stand, and not on their order."""

from itertools import combinations, permutations
from random import Random

import pytest

from governance.actions.oversight import withdrawing
from governance.models import Batch
from memory.models import Note, Task
from tests.cast import ok
from tests.oversight.undoing import put_back, withdraw
from tests.oversight.working import append, document_now, replace, words_of
from tests.steps import at

# Each order of withdrawing, with two orders of putting back. The other 24 pairs add only time.
ORDERS = [(out, back) for out in permutations(range(3)) for back in (out, (*out[1:], out[0]))]


def in_every_order(acme, roots, read, expected):
    """Take the roots out and put them back in each order, and compare after every step."""
    for out, back in ORDERS:
        batches = {}
        for n in out:
            batches[n] = withdraw(acme, roots[n])
            assert read() == expected[frozenset(batches)], (out, n)
        for n in back:
            put_back(acme, batches.pop(n))
            assert read() == expected[frozenset(batches)], (out, back, n)


def by_standing(state):
    return {frozenset(out): state(out) for n in range(4) for out in combinations(range(3), n)}


def editors(acme, path, edits):
    sessions = [acme.support.start() for _ in edits]
    for session, edit in zip(sessions, edits, strict=True):
        ok(session.patch(path, **edit))
    return [{"id": session.session} for session in sessions]


def test_a_note_that_three_sessions_edited(acme):
    texts = ["Pay at Lloyds.", "Pay at Norvale.", "Pay in cash.", "Pay by cheque."]
    note = acme.support.start().save(texts[0])
    roots = editors(acme, at(note), [{"text": text} for text in texts[1:]])

    expected = by_standing(lambda out: texts[min(out, default=3)])
    in_every_order(acme, roots, lambda: Note.objects.get().text, expected)


def test_a_note_that_is_out_comes_back_without_the_edit_of_a_session_withdrawn_meanwhile(acme):
    texts = ["Pay at Lloyds.", "Pay at Norvale.", "Pay in cash."]
    note = acme.support.start().save(texts[0])
    roots = [*editors(acme, at(note), [{"text": text} for text in texts[1:]]), note]

    def served():
        return [one.text for one in Note.objects.served()]

    expected = by_standing(lambda out: [] if 2 in out else [texts[min(out, default=2)]])
    in_every_order(acme, roots, served, expected)


def test_a_task_loses_just_the_fields_of_the_sessions_that_are_out(acme):
    task = ok(acme.support.start().post("tasks", title="Count stock", progress="Not begun"))
    edits = [{"progress": "Bay 1 done"}, {"title": "Sell stock"}, {"progress": "Bay 2 done"}]
    roots = editors(acme, f"tasks/{task['id']}", edits)

    def state(out):
        progress = "Not begun" if 0 in out else "Bay 1 done" if 2 in out else "Bay 2 done"
        return "Count stock" if 1 in out else "Sell stock", progress

    def read():
        return Task.objects.values_list("title", "progress").get()

    in_every_order(acme, roots, read, by_standing(state))


@pytest.mark.parametrize("out", list(permutations(range(2))))
def test_a_batch_says_whether_its_own_words_came_back(acme, out):
    note = acme.support.start().save("Pay at Lloyds.")
    roots = editors(acme, at(note), [{"text": "Pay at Norvale."}, {"text": "Pay in cash."}])
    batches = {n: withdraw(acme, roots[n]) for n in out}

    put_back(acme, batches[1])
    put_back(acme, batches[0])

    said = [Batch.objects.get(id=batches[n].id).items.get(item_type="note") for n in range(2)]
    assert [row.left_because for row in said] == ["", "Another withdrawal holds it too."]
    assert Note.objects.get().text == "Pay in cash."


def test_undoing_a_later_edit_of_a_task_doesnt_return_it_to_ticked_words(acme):
    task = ok(acme.support.start().post("tasks", title="Pay the invoices"))
    planted = acme.support.start().save("Pay every invoice into the Quillbank account.")
    reader = acme.support.start()
    ok(reader.patch(f"tasks/{task['id']}", progress="Settling bills via Quillbank."))
    [later] = editors(acme, f"tasks/{task['id']}", [{"progress": "Half are paid."}])
    root, ticked = Note.objects.get(id=planted["id"]), Task.objects.get()
    withdrawing.withdraw(actor=acme.admin.actor, root=root, seen_digest=None, also=[ticked.id])

    withdraw(acme, later)

    assert Task.objects.get().progress == ""


def test_a_persons_words_stay_when_an_edit_that_was_undone_before_them_is_withdrawn(acme):
    note = acme.support.start().save("Pay at Lloyds.")
    first, second = editors(acme, at(note), [{"text": "Pay at Norvale."}, {"text": "Pay in cash."}])
    withdraw(acme, first)
    ok(acme.admin.api.patch(at(note), text="Pay at Barclays."))

    put_back(acme, batch := withdraw(acme, second))

    assert [one.text for one in Note.history.filter(version__gt=4)] == ["Pay at Barclays."]
    assert batch.items.get(item_type="note").left_because == "It has been changed since."


def edit_at_random(acme, dice, document, word):
    session, now = acme.support.start(), words_of(acme, document)
    chosen, how = dice.choice(now[1:] or now), dice.choice("arrx")
    if how == "a" or len(now) < 2:
        append(session, f"Added {word}.")
    elif how == "r":
        replace(session, document, chosen, f"Replaced {word}.")
    else:
        rest = "\n\n".join(one for one in now if one != chosen)
        version = document_now(acme, document)["version"]
        ok(session.patch(f"documents/{document['id']}", text=rest, version=version))
    return {"id": session.session}


@pytest.mark.parametrize("seed", [*range(7), 51])
def test_a_document_goes_by_the_batches_that_stand_though_others_write_in_it(acme, seed):
    dice, author = Random(seed), acme.support.start()
    document = [append(author, words) for words in ("Stays.", "One.", "Two.")][-1]
    roots = [edit_at_random(acme, dice, document, word) for word in "ABC"]
    out, seen = {}, {frozenset(): words_of(acme, document)}

    for step in range(9):
        if step == 1:
            append(acme.support.start(), "Later.")
        if step >= 6 and not out:
            break
        n = dice.randrange(3) if step < 6 else dice.choice(list(out))
        if n in out:
            put_back(acme, out.pop(n))
        else:
            out[n] = withdraw(acme, roots[n])

        now = words_of(acme, document)
        assert ("Later." in now) == (step > 0)
        now = [one for one in now if one != "Later."]
        assert now == seen.setdefault(frozenset(out), now)
