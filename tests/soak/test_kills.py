"""`make soak`: kill -9 every kind of process in turn, under load. SOAK_ROUNDS makes it longer."""

import os
import random
import time
from contextlib import suppress

import psutil

from tests.config.processes import processes_of
from tests.installs import journey
from tests.installs.journey import Caller, eventually
from tests.running import running, wait_for
from tests.soak.checks import count, require_notes, rows
from tests.soak.traffic import SlowModel, Traffic
from tests.soak.victims import WORKERS, Victims

ROUNDS = int(os.environ.get("SOAK_ROUNDS", "4"))
# The first four each leave a new cluster, in which the next victim is known by its place.
ROUND = (
    *("sentinel", "pusher", "monitor", "idle_workers", "busy_worker"),
    *("web", "database", "database_backend", "qcluster"),
)
# A job that was lost in memory waits for the sweep, which can take two and a half minutes.
SECONDS_TO_RETURN = 300
WRITES, VECTORS, DRAFTS = "memory_historicalnote", "memory_embedding", "governance_proposal"


def test_nothing_is_lost_or_doubled_and_service_returns_unaided():
    with SlowModel() as model, running(journey.using(model)) as server:
        try:
            soak(server, model)
        except BaseException:
            print(server.output[-20_000:])
            raise
        assert server.stop() == 0
        wait_for(lambda: not processes_of(server.home))


def soak(server, model):
    journey.set_up(Caller(server.url), server.output)
    keys = journey.issue_keys(server.manage, *(f"agent-{n}" for n in range(60 * ROUNDS)))
    home, victims = server.home, Victims(server, model)

    with Traffic(server.url, keys) as traffic:
        growth(home, traffic, WRITES, VECTORS, DRAFTS)
        print(f"\n{'Seconds after killing':24}  writes vectors  drafts")
        for name in ROUND * ROUNDS:
            # Or each kill would fall on the very job that has just resumed.
            time.sleep(random.uniform(1, 3))
            kill(getattr(victims, name)())
            taken = growth(home, traffic, WRITES, VECTORS, DRAFTS)
            print(f"{name:24}" + "".join(f"{seconds:8.1f}" for seconds in taken), flush=True)

        model.awake.clear()
        wait_for(lambda: len(model.callers) >= WORKERS)
        growth(home, traffic, WRITES, VECTORS)
        kill(victims.busy_worker())
        # Longer than a lease, so the job that still hangs must renew its own across the outage.
        kill(victims.database())
        time.sleep(40)
        growth(home, traffic, WRITES, VECTORS)
        model.awake.set()
        growth(home, traffic, DRAFTS)

    unfinished = "governance_job WHERE state IN ('queued', 'running')"
    eventually(lambda: count(home, unfinished) == 0, 2 * SECONDS_TO_RETURN)
    admin = Caller(server.url, keys["admin"])
    eventually(lambda: not admin.read("status")["pending_embeddings"], SECONDS_TO_RETURN)
    require_notes(home, traffic.notes)
    said = rows(home, "SELECT content FROM memory_message")
    assert sorted(text for (text,) in said) == sorted(traffic.messages)
    require_one_draft_each(home, traffic.feedback)
    again = count(home, "governance_job WHERE attempts > 1")
    print(
        f"{len(ROUND) * ROUNDS + 2} kills. Kept {len(traffic.notes)} versions of notes, "
        f"{len(said)} messages and {len(traffic.feedback)} pieces of feedback. "
        f"{again} jobs ran again. Answers: {dict(traffic.answers)}"
    )


def kill(processes):
    assert processes
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def growth(home, traffic, *tables):
    """The seconds until each table had more rows than work that was under way could add."""
    start, first, taken = time.monotonic(), {}, {}

    def all_have_grown():
        traffic.raise_failures()
        for table in set(tables) - set(taken):
            now = count(home, table)
            if now is not None and now > first.setdefault(table, now) + WORKERS:
                taken[table] = time.monotonic() - start
        return len(taken) == len(tables)

    eventually(all_have_grown, SECONDS_TO_RETURN)
    return [taken[table] for table in tables]


def require_one_draft_each(home, feedback):
    given = rows(
        home, "SELECT target_id::text FROM governance_auditevent WHERE action = 'feedback.given'"
    )
    assert sorted(id for (id,) in given) == sorted(one["id"] for one in feedback)
    unfinished = "state <> 'done' AND target_id IS NOT NULL"
    assert rows(home, f"SELECT kind, error FROM governance_job WHERE {unfinished}") == []
    drafted = rows(home, "SELECT unnest(feedback_ids)::text FROM governance_proposal")
    queued = [one["id"] for one in feedback if one["drafting"] != "daily_limit"]
    assert sorted(id for (id,) in drafted) == sorted(queued)
