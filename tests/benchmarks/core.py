"""Saving, context, starting and idling, on a real `up` with the local models."""

import statistics
import time

import psutil

from tests.benchmarks.install import EVERY_CORE, FINDING_OVERLAPS, settle
from tests.benchmarks.measuring import Api, medians, report
from tests.benchmarks.sample import Sample
from tests.running import running, temporary_home

SETTINGS = {
    "MINUTEBOOK_EMBEDDINGS": "local",
    "MINUTEBOOK_PASSWORD": "only-for-a-benchmark",
    "MINUTEBOOK_REQUESTS_PER_MINUTE": "1000000",
}


def run():
    with temporary_home(SETTINGS | FINDING_OVERLAPS | EVERY_CORE) as home:
        with running(home=home) as server:
            key = _load(server)
            _calls(server, key)
            settle(Api(server.url, key), overlaps=True)
            idle_memory(server)
        _start(home)


def _load(server):
    company = ("--company", "bench")
    server.manage("add_company", "bench")
    server.manage("add_person", "admin@bench.example", *company, "--role", "admin")
    server.manage("add_agent", "agent", *company)
    key = server.manage("issue_key", *company, "--agent", "agent").stdout.strip()
    holder = ("--person", "admin@bench.example", "--scopes", "decide")
    admin = Api(server.url, server.manage("issue_key", *company, *holder).stdout.strip())
    sample = Sample(1)
    for _ in range(200):
        admin.post("company/notes", **sample.note())
    for outside in (True, *[False] * 9):
        agent = in_session(server, key)
        if outside:
            agent.post(f"sessions/{agent.headers['Minutebook-Session']}/outside-content")
        for _ in range(200):
            agent.post("notes", **sample.note())
    settle(agent, overlaps=True)
    return key


def _calls(server, key):
    sample, plain = Sample(2), Api(server.url, key)
    assert plain.post("search", query="refunds")["mode"] == "hybrid"

    def empty():
        plain.get("me")

    reader = in_session(server, key)
    taken = medians(200, empty=empty, context=lambda: reader.post("context", work=sample.work()))
    report("Context for a piece of work / an empty call", taken["context"], taken["empty"], 8)
    taken = medians(200, empty=empty, context=lambda: reader.post("context", work=""))
    report("Context with no work named / an empty call", taken["context"], taken["empty"], 8)
    # This session has read a full context, so each save is compared with its marked notes.
    writer = in_session(server, key)
    taken = medians(300, empty=empty, save=lambda: writer.post("notes", **sample.note()))
    report("A save in a session / an empty call", taken["save"], taken["empty"], 3)
    settle(plain, overlaps=True)
    taken = medians(300, empty=empty, save=lambda: plain.post("notes", **sample.note()))
    report("A save with no session / an empty call", taken["save"], taken["empty"], 3)


def idle_memory(server):
    """Proportional set size counts a page that forked processes share once. Linux only."""
    # Idle means that the workers have let go of their models.
    time.sleep(15)
    up = psutil.Process(server.pid)
    sizes = [process.memory_full_info() for process in (up, *up.children(recursive=True))]
    total = sum(getattr(size, "pss", size.rss) for size in sizes) / 2**20
    report(f"Idle memory of all {len(sizes)} processes / 1 GB", total, 1024, 1, "MB")
    print(f"    (their resident sizes add up to {sum(size.rss for size in sizes) / 2**20:.0f} MB)")


def _start(home):
    checks, starts = [], []
    for _ in range(3):
        began = time.perf_counter()
        home.manage("check")
        checks.append(time.perf_counter() - began)
        began = time.perf_counter()
        with running(home=home):
            starts.append(time.perf_counter() - began)
    start, check = statistics.median(starts), statistics.median(checks)
    report("A second `up` / `manage.py check`", start, check, 4, "s")


def in_session(server, key, **options):
    opened = Api(server.url, key).post("sessions", work="Reply to mail", **options)
    return Api(server.url, key, opened["id"])
