"""Companies take turns at the workers."""

import os
from collections import Counter
from contextlib import contextmanager

import pytest
from django.utils import timezone
from django_q.models import OrmQ

from governance import jobs
from governance.actions.outcomes import reflecting
from governance.jobs import runner, seats
from governance.jobs.queue import SLOW_KINDS
from governance.jobs.seats import Seats, Want
from governance.models import Job, JobKind, JobState, Proposal
from tests.cast import ok
from tests.limits.capped import database_url
from tests.neighbours.stalling import HANGS, holding, locked, use_model
from tests.running import PATIENCE, Home, wait_for

WORKERS = 2


def complain(cast, number=0, agent="support"):
    text = f"You forgot the VAT on order {number}."
    ok(cast.manager.api.post("feedback", agent=agent, event="negative", text=text))


def drafts(cast):
    return Proposal.objects.filter(company=cast.company).count()


def unfinished():
    return Job.objects.filter(kind=JobKind.DRAFT_LESSON).exclude(state=JobState.DONE).count()


@contextmanager
def cluster(hanging):
    """A real `qcluster` on the test's database."""
    settings = {"DATABASE_URL": database_url(), "OPENAI_BASE_URL": hanging.url}
    process = Home(os.environ["MINUTEBOOK_HOME"], settings).start("qcluster")
    try:
        yield
    finally:
        hanging.released.set()
        process.terminate()
        process.wait(PATIENCE)


@pytest.fixture
def worker(monkeypatch):
    """Make this process the one worker of a cluster, and give the companies that it served."""
    served = []
    monkeypatch.setattr(seats, "current", Seats(SLOW_KINDS, share=1, spare=2))
    monkeypatch.setattr(runner, "STINT_SECONDS", PATIENCE)
    monkeypatch.setitem(
        runner.HANDLERS, JobKind.REFLECT, lambda job: served.append(job.company.slug)
    )
    return served


def queued(cast):
    return jobs.enqueue(JobKind.REFLECT, cast.company.id)


def test_drafts_on_a_hanging_model_hold_up_no_other_job(acme, globex, hanging):
    use_model(acme, HANGS)
    for number in range(10):
        complain(acme, number)

    with cluster(hanging):
        wait_for(lambda: len(hanging.held) >= WORKERS)
        use_model(globex, "answers")
        complain(globex, 1)
        wait_for(lambda: drafts(globex) == 1)
        assert len(hanging.held) == WORKERS

        # Now every worker that a model may have is hanging.
        use_model(globex, HANGS)
        complain(globex, 2)
        complain(globex, 3)
        wait_for(lambda: len(hanging.held) == WORKERS + 1)
        use_model(acme, "")
        complain(acme, agent="sales")
        wait_for(lambda: drafts(acme) > 0)
        assert len(hanging.held) == WORKERS + 1

        hanging.released.set()
        wait_for(lambda: not unfinished())


def test_a_backlog_takes_turns_with_jobs_that_came_later(acme, globex, worker):
    first, *_ = [queued(cast) for cast in (acme, acme, acme, acme, globex, globex)]

    runner.run(first.id)

    assert worker == ["acme", "globex", "acme", "globex", "acme", "acme"]


def test_a_worker_that_leaves_jobs_waiting_wakes_another(acme, worker, monkeypatch):
    monkeypatch.setattr(runner, "STINT_SECONDS", -1)
    first, _ = queued(acme), queued(acme)
    OrmQ.objects.all().delete()

    runner.run(first.id)
    runner.run(*OrmQ.objects.get().args())

    assert worker == ["acme", "acme"]


def test_a_job_whose_row_is_locked_is_passed_over(acme, globex, worker):
    held, _ = queued(acme), queued(globex)

    with holding(lambda: Job.objects.select_for_update().get(id=held.id)):
        runner.run(held.id)

    assert worker == ["globex"]


@pytest.mark.parametrize("spare", [1, 2])
@pytest.mark.parametrize("share", [1, 2, 5])
def test_one_company_gets_its_share_of_workers_and_never_all(acme, globex, share, spare):
    cluster, taken = Seats(SLOW_KINDS, share=share, spare=spare), Counter()
    greedy = [Want(acme.company.id, True), Want(acme.company.id, False)]
    while allowed := cluster.in_order(greedy):
        cluster.take(allowed[0])
        taken[allowed[0].needs_model] += 1

    assert (taken[True], taken.total()) == (share, cluster.size - 1)
    assert cluster.in_order([Want(globex.company.id, False)])


def test_a_job_that_meets_a_busy_company_runs_later_and_loses_no_attempt(acme, impatient):
    complain(acme)
    job = Job.objects.get(kind=JobKind.DRAFT_LESSON)
    with locked(acme):
        runner.run(job.id)

    job.refresh_from_db()
    assert (job.state, job.attempts, job.error) == (JobState.QUEUED, 0, "")
    Job.objects.update(due_at=timezone.now())
    runner.run(job.id)
    assert drafts(acme) == 1


def test_scheduled_work_passes_a_busy_company_and_comes_back_to_it(
    acme, globex, impatient, monkeypatch
):
    begun, start = [], reflecting.start

    def watched(*, actor, **others):
        start(actor=actor, **others)
        begun.append(actor.company.slug)

    monkeypatch.setattr(reflecting, "start", watched)
    with locked(acme):
        reflecting.start_for_the_week()
    assert begun == ["globex"] * 2

    [again] = [one for one in OrmQ.objects.all() if one.func().endswith("start_for_the_week")]
    reflecting.start_for_the_week(*again.args())
    assert begun == ["globex"] * 2 + ["acme"] * 2
