from collections import Counter
from functools import partial

from governance.models import AuditEvent, Feedback, Proposal
from memory.models import Note, Session
from tests.cast import ok, refused
from tests.races.threads import at_once


def statuses(responses):
    return Counter(response.status_code for response in responses)


def ids(responses):
    return {ok(response)["id"] for response in responses}


def test_twenty_different_saves_make_twenty_notes(acme):
    saves = [partial(acme.support.post, "notes", text=f"Bay {n} is open.") for n in range(20)]

    assert statuses(at_once(*saves)) == {201: 20}
    assert Note.objects.count() == Note.history.count() == 20


def test_twenty_identical_saves_make_one_note(acme):
    responses = at_once(*[partial(acme.support.post, "notes", text="Bay 4 is open.")] * 20)

    assert statuses(responses) == {201: 1, 200: 19}
    assert ids(responses) == {str(Note.objects.get().id)}
    assert Note.history.count() == 1


def test_of_two_edits_of_one_version_one_is_stale(acme):
    path = f"notes/{acme.support.save('Bay 4 is open.')['id']}"

    responses = at_once(
        partial(acme.support.patch, path, text="Bay 4 is shut.", version=1),
        partial(acme.admin.api.patch, path, text="Bay 4 is full.", version=1),
    )

    won, lost = sorted(responses, key=lambda response: response.status_code)
    assert refused(lost) == (409, "stale_version")
    assert list(Note.objects.values_list("text", "version")) == [(ok(won)["text"], 2)]


def test_two_edits_of_different_fields_both_last(acme):
    path = f"notes/{acme.support.save('Bay 4 is open.')['id']}"

    at_once(
        partial(acme.support.patch, path, text="Bay 4 is shut."),
        partial(acme.support.patch, path, tags=["bays"]),
    )

    note = Note.objects.get()
    assert (note.text, note.tags, note.version) == ("Bay 4 is shut.", ["bays"], 3)


def test_a_note_is_superseded_only_once(acme):
    path = f"notes/{acme.support.save('Bay 4 is open.')['id']}/supersede"

    responses = at_once(*(partial(acme.support.post, path, text=f"Use bay {n}.") for n in (5, 6)))

    assert statuses(responses) == {201: 1, 409: 1}
    assert Note.objects.served().count() == 1


def test_saves_to_one_key_become_versions_of_one_note(acme):
    texts = [f"The cap is {n} kg." for n in range(10)]

    responses = at_once(*(partial(acme.support.post, "notes", text=t, key="cap") for t in texts))

    assert statuses(responses) == {201: 1, 200: 9}
    history = dict(Note.objects.get().history.values_list("version", "text"))
    assert history == {ok(saved)["version"]: ok(saved)["text"] for saved in responses}
    assert sorted(history) == list(range(1, 11))
    assert sorted(history.values()) == texts


def test_retries_with_one_idempotency_key_act_once_and_get_one_answer(acme):
    body = {"agent": "support", "event": "positive", "text": "Good work."}
    send = partial(acme.app.call, "POST", "feedback", body, headers={"Idempotency-Key": "once"})

    responses = at_once(*[send] * 10)

    assert statuses(responses) == {201: 10}
    assert all(response.json() == responses[0].json() for response in responses)
    assert Feedback.objects.count() == 1
    assert AuditEvent.objects.filter(action="feedback.given").count() == 1


def test_one_idempotency_key_with_two_bodies_lets_one_through(acme):
    send = partial(acme.support.call, "POST", "notes", headers={"Idempotency-Key": "once"})

    responses = at_once(partial(send, {"text": "Bay 4."}), partial(send, {"text": "Bay 5."}))

    assert statuses(responses) == {201: 1, 409: 1}
    assert Note.objects.count() == 1


def test_one_external_id_opens_one_session(acme):
    responses = at_once(*[partial(acme.support.post, "sessions", external_id="chat-7")] * 5)

    assert statuses(responses) == {201: 1, 200: 4}
    assert ids(responses) == {str(Session.objects.get().id)}


def test_two_agents_proposing_the_same_words_make_one_proposal(acme):
    agents = (acme.support, acme.sales)

    responses = at_once(*(partial(a.post, "proposals", text="Bay 4 is open.") for a in agents))

    assert statuses(responses) == {202: 2}
    assert Proposal.objects.count() == 1


def test_the_limit_on_waiting_proposals_holds(acme, settings):
    settings.MINUTEBOOK_WAITING_PROPOSALS = 3
    calls = [partial(acme.support.post, "proposals", text=f"Use bay {n}.") for n in range(6)]

    assert statuses(at_once(*calls)) == {202: 3, 409: 3}
    assert Proposal.objects.count() == 3
