from functools import partial

from governance.jobs import runner
from governance.models import Finding, Job, JobKind
from memory.models import Document, Note, Task
from tests.cast import ok
from tests.items.steps import each, end, files, say, transcript, turn, write
from tests.races.threads import at_once


def test_appends_at_once_all_land_whether_or_not_the_document_exists(acme):
    sessions = [acme.support.start(), acme.support.start()]
    for lines in (["- One.", "- Two."], ["- Three.", "- Four."]):
        calls = zip(sessions, lines, strict=True)
        at_once(*(partial(write, api, "2026-03-01.md", append=line) for api, line in calls))

    document = Document.objects.get()
    assert sorted(document.text.split("\n")) == ["- Four.", "- One.", "- Three.", "- Two."]
    assert (document.version, len(document.paragraph_ids)) == (4, 4)


def test_batches_and_checkpoints_at_once_are_each_kept_once(acme):
    session = acme.support.start()
    retried = [turn("a1", external_id="1"), turn("a2", external_id="2")]
    foreign = [turn("b1"), turn("b2", outside=True)]

    first, again, _ = at_once(*(partial(say, session, *one) for one in (retried, retried, foreign)))

    read = transcript(session, session)
    assert each(first, "id") == each(again, "id")
    assert each(read, "content") in (["a1", "a2", "b1", "b2"], ["b1", "b2", "a1", "a2"])
    assert each(read, "position") == [0, 1, 2, 3]

    notes = [{"text": "Bay 4 is open."}, {"text": "Chase DHL", "kind": "task"}]
    path = f"sessions/{session.session}/checkpoint"
    checkpoint = partial(session.post, path, summary="It went well.", notes=notes)

    saved = [ok(reply)["summary"]["outcome"] for reply in at_once(checkpoint, checkpoint)]

    assert sorted(saved) == ["created", "duplicate"]
    assert (Note.objects.count(), Task.objects.count()) == (2, 1)


def test_two_sessions_extracting_one_fact_at_once_save_it_once(acme, model):
    fact = {"quote": "Dana signs off refunds", "name": "Dana", "fact": "Dana approves refunds."}
    model.answer = lambda body: {"people": [fact], "topics": [], "decisions": []}
    for session in (acme.support.start(), acme.support.start()):
        say(session, "Dana signs off refunds.")
        end(session)

    at_once(*(partial(runner.run, job.id) for job in Job.objects.filter(kind=JobKind.EXTRACTION)))

    assert len(files(acme.support)["people/dana.md"]["paragraphs"]) == 1
    assert sorted(Finding.objects.values_list("fate", flat=True)) == ["duplicate", "saved"]
