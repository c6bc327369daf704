"""What a write costs once its session has read a great deal, half of it marked."""

import statistics
import time

from tests.benchmarks.core import SETTINGS, in_session
from tests.benchmarks.install import settle
from tests.benchmarks.measuring import medians, report
from tests.benchmarks.sample import Sample
from tests.running import running, temporary_home

NOTES = 4000
SEARCHES = 500
SESSIONS = 5


def run():
    with temporary_home(SETTINGS) as home, running(home=home) as server:
        key, sample = _load(server), Sample(2)

        def save(api):
            api.post("notes", **sample.note())

        def checkpoint(api):
            notes = [sample.note() for _ in range(50)]
            route = f"sessions/{api.headers['Minutebook-Session']}/checkpoint"
            api.post(route, summary=sample.work(), notes=notes)

        # Each pair's first write too, which a median over one session would hide.
        firsts = {"long": [], "new": []}
        for _ in range(SESSIONS):
            long = in_session(server, key)
            for _ in range(SEARCHES):
                long.post("search", query=sample.work())
            new = in_session(server, key)
            for name, api in (("long", long), ("new", new)):
                began = time.perf_counter()
                save(api)
                firsts[name].append(1000 * (time.perf_counter() - began))
        after = f"after {SEARCHES} searches / in a new session"
        report(f"The first save {after}", *map(statistics.median, firsts.values()), 2)
        for name, write, rounds in (("A save", save, 100), ("A checkpoint", checkpoint, 10)):
            taken = medians(rounds, long=lambda w=write: w(long), new=lambda w=write: w(new))
            report(f"{name} {after}", taken["long"], taken["new"], 2)


def _load(server):
    company = ("--company", "bench")
    server.manage("add_company", "bench")
    server.manage("add_agent", "agent", *company)
    key = server.manage("issue_key", *company, "--agent", "agent").stdout.strip()
    sample = Sample(1)
    for batch in range(NOTES // 50):
        # With the smallest context, so that the clean half repeats nothing marked.
        agent = in_session(server, key, max_chars=1)
        session = f"sessions/{agent.headers['Minutebook-Session']}"
        if batch % 2:
            agent.post(f"{session}/outside-content")
        notes = [sample.note() for _ in range(50)]
        agent.post(f"{session}/checkpoint", summary=sample.work(), notes=notes)
    settle(agent)
    return key
