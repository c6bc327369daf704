"""32 clients at once, 80% of whose requests read, on an `up` with its default processes."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException

import psutil

from tests.benchmarks.install import EVERY_CORE, FINDING_OVERLAPS, installed, processes_of, settle
from tests.benchmarks.measuring import Api, report, spread
from tests.config.processes import postgres_of

CLIENTS = 32
FIRST_NOTES = 30  # For each client's agent.
WORDS = """refund invoice parcel supplier quote deadline warehouse return discount contract courier
    payment receipt order stock label customs pallet address weekend urgent damaged late""".split()


def sentence():
    return f"{' '.join(random.choices(WORDS, k=14))} {random.getrandbits(48):x}."


REQUESTS = {
    "context": (30, lambda api: api.post("context", work=sentence())),
    "search": (30, lambda api: api.post("search", query=" ".join(random.choices(WORDS, k=3)))),
    "list": (20, lambda api: api.get("notes?limit=20")),
    "save": (20, lambda api: api.post("notes", text=sentence())),
}


@dataclass
class Result:
    per_second: float
    errors: Counter


def run(given):
    with installed(FINDING_OVERLAPS | EVERY_CORE) as install:
        agents = [install.agent(f"agent-{n}") for n in range(CLIENTS)]
        for api in agents * FIRST_NOTES:
            api.post("notes", text=sentence())
        settle(agents[0], overlaps=True)
        notes, size = stored()
        result = drive(install.server, [api.key for api in agents], given.seconds)
        for name, processes in parts_of(install.server).items():
            print(f"    {name}: {len(processes)} processes, {own_mb(processes):.0f} MB")
        print(f"    {connections()} connections")
        more_notes, larger = stored()
        print(f"    {(larger - size) / (more_notes - notes) / 1024:.1f} kB of disk a note")
        assert not result.errors, result.errors


def parts_of(server):
    postgres = postgres_of(server.home)
    return {
        "web": processes_of(server, "web"),
        "jobs": processes_of(server, "qcluster"),
        "database": [postgres, *postgres.children()],
        "clients": [psutil.Process()],
    }


def drive(server, keys, seconds):
    webs, resident = processes_of(server, "web"), []
    names, weights = list(REQUESTS), [weight for weight, _ in REQUESTS.values()]
    times, errors, stop = {name: [] for name in names}, [], threading.Event()

    def client(number):
        api = Api(server.url, keys[number])
        while not stop.is_set():
            [name], start = random.choices(names, weights), time.perf_counter()
            try:
                REQUESTS[name][1](api)
            except (AssertionError, OSError, HTTPException) as error:
                errors.append(f"{name}: {str(error)[:100]}")
                api.http.close()
            else:
                times[name].append(1000 * (time.perf_counter() - start))

    before, start = cpu_seconds(parts_of(server)), time.monotonic()
    psutil.cpu_percent()
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = pool.map(client, range(CLIENTS))
        try:
            while time.monotonic() < start + seconds:
                time.sleep(1)
                resident.append(sum(map(rss_mb, webs)))
        finally:
            stop.set()
        list(clients)
    busy, elapsed = psutil.cpu_percent() / 100, time.monotonic() - start
    total = sum(map(len, times.values()))
    used = {name: after - before[name] for name, after in cpu_seconds(parts_of(server)).items()}
    costs = ", ".join(f"{name} {1000 * spent / total:.1f}" for name, spent in used.items())
    print(f"    {total / elapsed:.0f} requests a second. CPU ms a request: {costs}")
    for name, taken in times.items():
        print(f"      {name}: {spread(taken)}", flush=True)
    print(f"    The cores were {busy:.0%} busy. Errors: {len(errors) or 'none'}.")
    settled = resident[len(resident) // 3]
    report("Web memory at the end / a third of the way", resident[-1], settled, 1.1, "MB")
    return Result(total / elapsed, Counter(errors))


def cpu_seconds(parts):
    """A process that has ended counts towards its parent."""
    used = Counter()
    for name, processes in parts.items():
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                used[name] += sum(process.cpu_times()[: 2 if name == "clients" else 4])
    return used


def rss_mb(process):
    return process.memory_info().rss / 1024**2


def own_mb(processes):
    """Memory that processes share is divided among them. Linux only."""
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 1024**2


def stored():
    return _row("SELECT count(*), pg_database_size(current_database()) FROM memory_note")


def connections():
    return _row("SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()")[0]


def _row(query):
    from memory import sql

    return sql.rows(query)[0]
