from functools import partial

from governance.jobs import runner
from governance.models import Job, JobKind, JobState
from memory.models import Source
from tests.cast import ok
from tests.importing.imports import archive, confirm, in_memory, preview, progress
from tests.races.threads import at_once
from tests.sources.steps import REFUNDS, TERMS, fact, waiting

BAYS = [f"Bay {n} holds lamps." for n in range(3)]


def workers(kind, each=1):
    jobs = list(Job.objects.filter(kind=kind, state=JobState.QUEUED))
    Job.objects.filter(id__in=[job.id for job in jobs]).update(state=JobState.RUNNING)
    return [partial(runner.HANDLERS[kind], job) for job in jobs for _ in range(each)]


def test_a_source_sent_twice_and_read_by_two_workers_gives_each_fact_once(acme, model):
    model.answer = lambda body: {"facts": [fact(REFUNDS)]}

    replies = at_once(*[partial(acme.app.post, "sources", text=TERMS)] * 2)
    at_once(*workers(JobKind.DISTIL, each=2))

    assert sorted(reply.status_code for reply in replies) == [200, 202]
    assert len({ok(reply)["id"] for reply in replies}) == len(waiting(acme)) == 1
    assert Source.objects.get().distilling.kept == 1


def test_two_imports_of_one_file_each_with_two_workers_add_everything_once(acme):
    notes = [{"agent": "billing", "text": text} for text in BAYS]
    file = archive(agents=[{"slug": "billing"}], notes=notes)
    runs = [preview(acme, file, "memory.json", agent=None) for _ in range(2)]
    for run in runs:
        confirm(acme, run)

    at_once(*workers(JobKind.IMPORT, each=2))

    counts = [progress(acme, run)["counts"] for run in runs]
    assert sorted(counts, key=str) == [{"new": 4}, {"unchanged": 4}]
    assert in_memory(acme) == BAYS
