from collections import Counter
from functools import partial
from itertools import count

from governance.jobs import runner
from governance.models import Feedback, Job, JobKind, JobState, ModelUsage, Proposal
from tests.cast import ok, run_jobs
from tests.races.threads import at_once, interleavings


def ask_for_changes(api, text):
    return ok(api.post("feedback", agent="support", event="changes_requested", text=text))


def job_for(feedback):
    return Job.objects.get(kind=JobKind.DRAFT_LESSON, target_id=feedback["id"])


def test_fifteen_pieces_of_feedback_make_ten_drafts(acme):
    api = acme.manager.api

    given = at_once(*(partial(ask_for_changes, api, f"Never use bay {n}.") for n in range(15)))
    run_jobs()

    assert Counter(one["drafting"] for one in given) == {"queued": 10, "daily_limit": 5}
    assert (Feedback.objects.count(), Proposal.objects.count()) == (15, 10)


def test_a_job_run_by_two_workers_asks_the_model_once_and_has_one_result(acme, model):
    lessons = count()
    model.answer = lambda body: {"lesson": f"Lesson {next(lessons)}.", "same_as": None}
    job = job_for(ask_for_changes(acme.manager.api, "You forgot the VAT."))

    at_once(*[partial(runner.run, job.id)] * 2)

    job.refresh_from_db()
    assert (job.state, job.attempts) == (JobState.DONE, 1)
    assert len(model.requests) == ModelUsage.objects.count() == Proposal.objects.count() == 1


def test_a_worker_that_takes_over_from_a_slow_one_adds_no_second_draft(acme, model):
    lessons, rounds = count(), count()
    model.answer = lambda body: {"lesson": f"Lesson {next(lessons)}.", "same_as": None}

    def prepare():
        # An agent for each round keeps clear of the daily limit.
        slug = f"agent-{next(rounds)}"
        acme.add_agent(slug)
        fields = {"agent": slug, "event": "changes_requested", "text": "You forgot the VAT."}
        job = job_for(ok(acme.manager.api.post("feedback", **fields)))

        def slow():
            runner.run(job.id)
            return job

        def take_over():
            Job.objects.filter(id=job.id).update(due_at=job.created_at)
            runner.run(job.id)

        return slow, take_over

    for job, _ in interleavings(prepare):
        job.refresh_from_db()
        assert job.state == JobState.DONE
        assert Proposal.objects.filter(agent=job.agent).count() == 1


def test_two_workers_drafting_the_same_lesson_queue_it_once(acme):
    jobs = [
        job_for(ask_for_changes(acme.manager.api, said))
        for said in ("Never use bay 4.", "Thanks. Never use bay 4.")
    ]
    Job.objects.update(state=JobState.RUNNING)

    at_once(*(partial(runner.HANDLERS[job.kind], job) for job in jobs))

    assert sorted(given.drafting for given in Feedback.objects.all()) == ["drafted", "duplicate"]
    assert Proposal.objects.count() == 1
