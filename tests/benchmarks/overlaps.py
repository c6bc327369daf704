"""Repeats and conflicts: how many the local model finds, and what a scan costs everyone else."""

import json
import queue
import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

from tests.benchmarks import overlap_notes
from tests.benchmarks.core import idle_memory
from tests.benchmarks.install import EVERY_CORE, FINDING_OVERLAPS, installed, settle
from tests.benchmarks.measuring import Api, report, report_share
from tests.benchmarks.sample import Sample
from tests.loopback import LoopbackServer
from tests.running import PATIENCE, wait_for

# Of more_note_pairs.json, the first of every two pairs was used for tuning.
LABELLED = {
    "note_pairs": ("note_pairs.json", slice(None)),
    "held_out": ("more_note_pairs.json", slice(1, None, 2)),
}
# Precision and recall.
TARGETS = {"same": (90, 60), "conflict": (70, 60)}
# A round is so many saves and then one notification, which takes a quiet period to go out.
ROUNDS, SAVES = 8, 4


def run(given):
    larger, arrivals = given.notes or 10_000, queue.SimpleQueue()

    def receive(request):
        arrivals.put(time.perf_counter())
        request.rfile.read(int(request.headers["Content-Length"]))
        request.send(204)

    with (
        LoopbackServer(receive) as webhook,
        installed(
            FINDING_OVERLAPS | EVERY_CORE | {"MINUTEBOOK_ALLOWED_FETCH_HOSTS": webhook.host}
        ) as install,
    ):
        admin = _admin(install, webhook.url)
        small, large = (_filled(install, count) for count in (larger // 10, larger))
        # Next, so that the smaller scan doesn't pay for fetching the model.
        for slug, (name, part) in LABELLED.items():
            pairs = json.loads(Path(__file__).with_name(name).read_bytes())[part]
            _accuracy(admin, install.agent(slug), pairs)
        _scans(admin, small, large, arrivals)
        idle_memory(install.server)


def _admin(install, webhook_url):
    """A client with an admin's key, in a company that tells the webhook of each proposal."""
    from governance.actions.company import destinations, keys, people

    operator = install.operator
    destinations.add(actor=operator, kind="webhook", url=webhook_url, topics=["proposed_memory"])
    person = people.add(actor=operator, email="admin@bench.example", role="admin", password=None)
    _, key = keys.issue(actor=operator, holder=person.user, scopes=["read", "decide"])
    return Api(install.server.url, key)


def _filled(install, count):
    from tests.benchmarks import filling

    api = install.agent(f"notes-{count}")
    filling.with_unscanned_notes(api.agent, overlap_notes.notes(count, seed=count))
    filling.tidy()
    return api


def _accuracy(admin, api, pairs):
    """All are in one memory, so two notes of different pairs can raise a false alarm too."""
    wanted = defaultdict(list)
    for pair in pairs:
        ids = frozenset(api.post("notes", text=pair[side])["id"] for side in "ab")
        wanted[pair["label"]].append(ids)
    admin.post("overlaps/scan", agent=api.agent.slug)
    settle(api, overlaps=True)
    found = _found(admin, api)
    for verdict, (precision, recall) in TARGETS.items():
        right = len(found[verdict].intersection(wanted[verdict]))
        what = f"{api.agent.slug}, {verdict}: {right} right of"
        given, labelled = len(found[verdict]), len(wanted[verdict])
        report_share(f"{what} {given} found (precision)", right / max(1, given), precision)
        report_share(f"{what} {labelled} labelled (recall)", right / labelled, recall)


def _found(admin, api):
    found, query = defaultdict(set), f"agent={api.agent.slug}&limit=500"
    while query:
        page = admin.get(f"overlaps?{query}")
        for overlap in page["results"]:
            found[overlap["verdict"]].add(frozenset(overlap["notes"]))
        query = urlsplit(page["next"] or "").query
    return found


def _scans(admin, small, large, arrivals):
    sample, during, idle = Sample(5), [], []
    shorter, _ = _scan(admin, small)
    _describe(admin, small)
    with ThreadPoolExecutor(1) as thread:
        scan = thread.submit(_scan, admin, large)
        time.sleep(1)
        while len(during) < ROUNDS * (SAVES * 2 + 1) and not scan.done():
            for wait in _waits(large, sample, arrivals, rest=lambda: time.sleep(0.3)):
                if not scan.done():
                    during.append(wait)
        longer, counts = scan.result()
    _describe(admin, large)
    report("Scanning ten times the notes / the notes", longer, shorter, 12, "s")
    falls = sum(after < before for before, after in pairwise(counts))
    print(f"  `status` fell {falls} times in {len(counts)} readings, from {counts[0]:,} to 0")
    assert falls
    for _ in range(ROUNDS):
        # Each new note sets off a short scan of its own.
        idle += _waits(large, sample, arrivals, rest=lambda: settle(large, overlaps=True))
    for name in dict(idle):
        busy, quiet = ([1000 * s for what, s in waits if what == name] for waits in (during, idle))
        if busy:
            report(f"{name}, in a scan / not", *map(statistics.median, (busy, quiet)), 1.5)
        print(f"    ({len(busy)} timed in the scan, and {len(quiet)} after it)")


def _scan(admin, api):
    """The seconds that it takes, and each count of the notes that `status` said were left."""
    began = time.perf_counter()
    counts = [admin.post("overlaps/scan", agent=api.agent.slug)["pending_overlaps"]]
    while counts[-1]:
        time.sleep(0.25)
        status = admin.get("status")
        assert not status["stuck_jobs"], status
        counts.append(status["pending_overlaps"])
    return time.perf_counter() - began, counts


def _describe(admin, api):
    from memory.models import Overlap

    judged, found = Overlap.objects.filter(agent=api.agent).count(), _found(admin, api)
    verdicts = ", ".join(f"{len(found[verdict]):,} {verdict}" for verdict in TARGETS)
    print(f"  {api.agent.slug}: {judged:,} pairs judged, {verdicts}", flush=True)


def _waits(api, sample, arrivals, *, rest):
    """Yield one round's waits, each with its name, in seconds."""
    from governance.actions.core.deliveries import QUIET
    from memory.models import Passage

    for _ in range(SAVES):
        rest()
        began = time.perf_counter()
        note = api.post("notes", **sample.note())
        saved = time.perf_counter()
        embedded = Passage.objects.filter(item_id=note["id"]).exclude(embedded_with="")
        wait_for(embedded.exists)
        yield "A note's embedding", time.perf_counter() - saved
        yield "A save", saved - began
    rest()
    began = time.perf_counter()
    api.post("proposals", text=sample.text())
    waited = arrivals.get(timeout=PATIENCE) - began
    yield "A webhook, less its quiet period", waited - QUIET.total_seconds()
