"""What company B feels while company A does its worst.

A has 16 asks and 10 drafts on a hanging model. Through the pages it withdraws an import and erases
a 200-line document, while 20 of its agents save.
"""

import re
import statistics
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from subprocess import DEVNULL

from tests.benchmarks.install import installed
from tests.benchmarks.measuring import Api, report, spread
from tests.benchmarks.sample import Sample
from tests.benchmarks.transfer import write_table
from tests.running import wait_for
from tests.scripted_model import ScriptedModel

ASKS, DRAFTS, SAVERS, LINES = 16, 10, 20, 200
NOTES_OF_B = 100
WARMING_DRAFTS = 8
SECONDS_ALONE = 15
# Between B's calls, and between the saves of each of A's agents.
PAUSE, SAVERS_PAUSE = 0.05, 2
HANGS = "hangs"
_agents = count()


def run(given):
    released, held, answered = threading.Event(), [], []

    def answer(body):
        if body["model"] == HANGS:
            held.append(body)
            released.wait()
        answered.append(body)
        return {"lesson": "Quote totals with tax included.", "same_as": None}

    # With no embedder, or A's import would still be embedding when B is measured alone.
    settings = {"MINUTEBOOK_EMBEDDINGS": "off"}
    with ScriptedModel() as model, installed(settings | {"OPENAI_BASE_URL": model.url}) as install:
        model.answer = answer
        try:
            _measure(install.server, given.notes or 20_000, held, answered, released)
        finally:
            released.set()


def _measure(server, notes, held, answered, released):
    from tests.cast import Cast
    from tests.neighbours.stalling import Calls, use_model

    a, b, sample = Cast("a"), Cast("b"), Sample(11)
    use_model(a, HANGS)
    use_model(b, "answers")
    reader = Api(server.url, b.support.key)
    for _ in range(NOTES_OF_B):
        reader.post("notes", text=sample.text())
    pages = _fill(server, a, notes, sample)
    savers = [a.add_agent(f"saver-{n}") for n in range(SAVERS)]

    # A worker's first draft loads the model's client, which takes longer than any wait.
    _watch(server, b, lambda: wait_for(lambda: len(answered) >= WARMING_DRAFTS))
    alone = _watch(server, b, lambda: time.sleep(SECONDS_ALONE))

    with Calls(server.url) as calls:
        try:
            calls.http.timeout = 600
            _hang(calls, a, held)
            busy = _watch(server, b, lambda: _take_out(calls, a, pages, savers))
        finally:
            released.set()

    for name, times in (("alone", alone), ("beside A", busy)):
        print(f"  B {name}: {len(times['context'])} contexts, {spread(times['context'])}")
        print(f"    {len(times['draft'])} drafts. /healthz: {spread(times['healthz'])}")
    p95s = [statistics.quantiles(times["context"], n=20)[-1] for times in (busy, alone)]
    report("B's p95 for a context: beside A / alone", *p95s, 3)
    waits = [statistics.median(times["draft"]) for times in (busy, alone)]
    report("B's median wait for a draft: beside A / alone", *waits, 3)


def _fill(server, a, notes, sample):
    """Give A an import and a document. Return the pages that withdraw and erase them."""
    from governance.models import Import

    with tempfile.TemporaryDirectory() as scratch:
        table = str(Path(scratch, "notes.csv"))
        write_table(table, notes)
        with server.home.start(
            "import_memory", table, "--company=a", "--agent=support", stdout=DEVNULL
        ) as child:
            assert child.wait() == 0
    writer = Api(server.url, a.sales.key)
    writer.post("notes", text="Refunds take five days.")
    text = "\n\n".join(f"{sample.text()} [{n}]" for n in range(LINES))
    document = writer.post("documents", path="topics/cargo.md", text=text)
    return (
        f"/admin/imports/{Import.objects.get().id}/withdraw/",
        f"/admin/documents/{document['id']}/erase/",
    )


def _hang(calls, a, held):
    for n in range(DRAFTS):
        complaint = {"agent": "sales", "event": "negative", "text": f"Order {n} lacks its VAT."}
        calls.post(a.manager.api, "feedback", **complaint).raise_for_status()
    for _ in range(ASKS):
        calls.start(a.manager.api, "ask", question="How long do refunds take?", agent="sales")
    wait_for(lambda: len(held) > ASKS)


def _take_out(calls, a, pages, savers):
    from governance.models import Portion
    from tests.neighbours.stalling import cookie_of

    cookie, done, statuses = cookie_of(a.admin), threading.Event(), []

    def save(number):
        done.wait(SAVERS_PAUSE * number / SAVERS)
        for n in count():
            statuses.append(calls.post(savers[number], "notes", text=f"Box{n} waits.").status_code)
            if done.wait(SAVERS_PAUSE):
                return

    saving = calls.map(save, range(SAVERS))
    try:
        for name, page in zip(("withdrawal", "erasure"), pages, strict=True):
            began = time.monotonic()
            preview = calls.page(cookie, page).raise_for_status().text
            form = {
                "understood": "on",
                **dict(re.findall(r'name="(digest)"\s+value="(\w+)"', preview)),
            }
            previewed = time.monotonic()
            confirmed = calls.page(cookie, page, form)
            assert confirmed.status_code == 302, (confirmed.status_code, confirmed.text[-2000:])
            answered = time.monotonic()
            wait_for(lambda: not Portion.objects.exists(), 600)
            print(
                f"  A's {name}: preview {previewed - began:.1f} s, confirming "
                f"{answered - previewed:.1f} s, its job {time.monotonic() - answered:.1f} s",
                flush=True,
            )
    finally:
        done.set()
    list(saving)
    print(f"  A's saves, by status: {dict(Counter(statuses))}")


def _watch(server, b, meanwhile):
    """Return the milliseconds that each of B's calls took for as long as `meanwhile` ran."""
    from django.db import connection

    from governance.models import Job, JobState

    reader, prober, sample = Api(server.url, b.support.key), Api(server.url, ""), Sample(13)
    manager, done = Api(server.url, b.manager.api.key), threading.Event()

    def draft(agent):
        given = manager.post("feedback", agent=agent, event="negative", text=sample.text())
        wait_for(Job.objects.filter(target_id=given["id"], state=JobState.DONE).exists)

    def new_agent():
        # Each may have only ten drafts a day.
        b.add_agent(slug := f"agent-{next(_agents)}")
        return [slug]

    def repeat(call, pause, prepare=list):
        times = []
        try:
            while len(times) < 2 or not done.is_set():
                arguments, began = prepare(), time.perf_counter()
                call(*arguments)
                times.append(1000 * (time.perf_counter() - began))
                done.wait(pause)
        finally:
            connection.close()
        return times

    with ThreadPoolExecutor(3) as pool:
        loops = {
            "context": pool.submit(
                repeat, lambda: reader.post("context", work=sample.text()), PAUSE
            ),
            "healthz": pool.submit(repeat, lambda: prober.send("GET", "/healthz"), 4 * PAUSE),
            "draft": pool.submit(repeat, draft, 0.73, new_agent),
        }
        try:
            meanwhile()
        finally:
            done.set()
    return {name: loop.result() for name, loop in loops.items()}
