from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.utils import timezone
from django.utils.module_loading import import_string
from django_q import scheduler
from django_q.models import OrmQ, Schedule

from governance import jobs
from governance.actions.oversight import retention
from governance.jobs import queue, runner, upkeep
from governance.models import Job, JobKind
from ingestion.lessons import drafting
from tests.cast import ok
from tests.steps import LESSON, draft_of, give, later, listed, outcome, script, texts


class Killed(BaseException):
    """Nothing catches it, so the job is left as a dead worker would leave it."""


@pytest.fixture
def given(acme):
    return give(acme.manager.api)


@pytest.fixture
def job(given):
    return Job.objects.get(target_id=given["id"])


def offers(job):
    return sum(entry.args() == (job.id,) for entry in OrmQ.objects.all())


def die_during(job, monkeypatch, *, after_the_work=False):
    def handler(claimed):
        if after_the_work:
            drafting.draft(claimed)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setitem(runner.HANDLERS, JobKind.DRAFT_LESSON, handler)
        runner.run(job.id)


def test_feedback_puts_its_job_on_the_queue_and_does_not_wait_for_it(acme, model, job):
    assert offers(job) == 1
    assert model.requests == []
    assert ok(acme.support.get("status"))["pending_jobs"] == 1


def test_a_job_delivered_twice_has_one_result(acme, model, job):
    script(model)
    script(model, "Another lesson.")

    runner.run(job.id)
    runner.run(job.id)

    assert texts(listed(acme.manager.api, "proposals")) == [LESSON]
    assert len(model.requests) == 1


def test_a_dead_workers_job_is_taken_up_once_its_lease_ends(acme, model, given, job, monkeypatch):
    script(model)
    die_during(job, monkeypatch)
    runner.run(job.id)
    assert model.requests == []

    with later(minutes=5):
        upkeep.revive()
        assert offers(job) == 2
        runner.run(job.id)

    assert draft_of(acme, given)["text"] == LESSON


def test_a_worker_killed_after_its_work_leaves_one_result(acme, model, given, job, monkeypatch):
    script(model)
    die_during(job, monkeypatch, after_the_work=True)

    with later(minutes=5):
        runner.run(job.id)

    assert draft_of(acme, given)["text"] == LESSON
    assert len(model.requests) == 1
    assert Job.objects.get(id=job.id).state == "done"


def test_a_job_that_keeps_killing_its_worker_ends_as_a_visible_failure(
    acme, given, job, monkeypatch
):
    for attempt in range(3):
        with later(minutes=5 * attempt):
            die_during(job, monkeypatch)

    with later(hours=1):
        runner.run(job.id)

    result = outcome(acme, given)
    assert result["drafting"] == "failed"
    assert "worker stopped" in result["drafting_error"]
    assert ok(acme.support.get("status"))["stuck_jobs"] == 1


def test_an_unexpected_error_is_retried_then_shown_without_its_words(acme, given, monkeypatch):
    tried = []

    def broken(job):
        tried.append(job.id)
        raise KeyError("marzipan")

    monkeypatch.setitem(runner.HANDLERS, JobKind.DRAFT_LESSON, broken)

    result = outcome(acme, given)

    assert (result["drafting"], len(tried)) == ("failed", 3)
    assert "KeyError" in result["drafting_error"]
    assert "marzipan" not in result["drafting_error"]


def test_a_job_lost_from_the_queue_is_offered_again(job):
    OrmQ.objects.all().delete()

    with later(minutes=5):
        upkeep.revive()
        upkeep.revive()

    assert offers(job) == 1


def test_missed_schedules_are_caught_up_once(db, monkeypatch):
    # It would close the connection that holds this test's transaction.
    monkeypatch.setattr(scheduler, "close_old_django_connections", lambda: None)
    jobs.install_schedules()
    jobs.install_schedules()
    Schedule.objects.update(next_run=timezone.now() - timedelta(hours=3, seconds=1))

    for _ in range(4):
        scheduler.scheduler()

    queued = [entry.func() for entry in OrmQ.objects.all()]
    assert queued.count("governance.actions.oversight.retention.clean_up") == 1
    assert queued.count("governance.jobs.upkeep.revive") == 1


def test_an_upgrade_keeps_the_schedules_and_waiting_tasks_of_modules_that_moved(acme):
    moving = import_module("governance.migrations.0015_moved_schedules")
    jobs.install_schedules()
    installed = dict(Schedule.objects.values_list("name", "next_run"))
    queue.run_later(retention.clean_up, acme.company.id, 60)
    [forwards] = moving.Migration.operations
    forwards.reverse_code(apps, None)
    assert OrmQ.objects.latest("id").func() == "governance.actions.retention.clean_up"

    forwards.code(apps, None)
    jobs.install_schedules()

    assert list(Schedule.objects.values_list("name", "next_run").order_by("name")) == sorted(
        installed.items()
    )
    assert all(import_string(schedule.func) for schedule in Schedule.objects.all())
    waiting = OrmQ.objects.latest("id")
    assert (import_string(waiting.func()), waiting.args()) == (
        retention.clean_up,
        (acme.company.id,),
    )
