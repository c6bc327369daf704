"""What a document's history holds, and what an append costs, after 100 appends and after 1,000."""

import json
import tempfile
from itertools import count
from pathlib import Path

from tests.benchmarks.core import in_session
from tests.benchmarks.install import installed
from tests.benchmarks.measuring import medians, report
from tests.benchmarks.sample import Sample

SHORT, LONG = 100, 1000
# Each append makes a document longer, so a few documents take a few each.
DOCUMENTS, ROUNDS = 3, 10
STORED = "SELECT sum(pg_column_size(h.*))::int FROM memory_historicaldocument h WHERE id = %s"


def run():
    # With no embedder, whose work beside each append would add the same to both.
    with installed({"MINUTEBOOK_EMBEDDINGS": "off"}) as install:
        _measure(install.server, install.agent("logger").key)


def _measure(server, key):
    from memory import sql

    agent, sample = in_session(server, key), Sample(1)

    def append(size, number):
        path = f"topics/log-{size}-{number % DOCUMENTS}.md"
        return agent.post("documents", path=path, append=f"- {sample.text()}")

    ids = {}
    for size in (SHORT, LONG):
        for turn in range(size * DOCUMENTS):
            ids[size] = append(size, turn)["id"]
    against = f"{LONG:,} appends / {SHORT}"
    stored = [sql.rows(STORED, [ids[size]])[0][0] / 1000 for size in (LONG, SHORT)]
    report(f"History in the database: {against}", *stored, 12, unit="kB")
    archived = _archived(server)
    report(f"In the archive: {against}", archived[ids[LONG]], archived[ids[SHORT]], 12, unit="kB")
    turns = {size: count() for size in ids}
    taken = medians(
        ROUNDS * DOCUMENTS,
        long=lambda: append(LONG, next(turns[LONG])),
        short=lambda: append(SHORT, next(turns[SHORT])),
    )
    report(f"An append: after {against}", taken["long"], taken["short"], 2)


def _archived(server):
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "archive.json")
        server.manage("export_memory", str(path), "--company=bench", "--format=archive")
        documents = json.loads(path.read_bytes())["documents"]
    return {one["id"]: len(json.dumps(one)) / 1000 for one in documents}
