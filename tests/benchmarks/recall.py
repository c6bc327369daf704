"""How much of a question's evidence a search finds in LoCoMo, and how fast messages go in."""

import statistics
import time
from itertools import cycle, islice

from tests.benchmarks import chart, locomo, peers
from tests.benchmarks.install import installed, peak_mb, settle
from tests.benchmarks.measuring import report, report_share, spread

LOADED = 5000


def run(given):
    conversations = locomo.read(given.locomo)
    with installed() as install:
        from memory.search import rerankers

        agents = [install.agent(f"conversation-{n}") for n in range(len(conversations))]
        for api, conversation in zip(agents, conversations, strict=True):
            for session in conversation.sessions:
                _send(api, session)
        settle(agents[0])
        [web], rows = install.processes("web"), {}
        for name, rerank, target in (("Minutebook", False, 78), ("Minutebook, reranked", True, 82)):
            if rerank:
                rerankers.prepare()
            rows[name] = _score(name, conversations, _ours(agents, rerank), lambda: peak_mb(web))
            report_share(f"Evidence recall@10: {name}", rows[name][0], target)
        turns = [turn for conversation in conversations for turn in conversation.turns]
        loaded = [
            turn | {"content": f"{turn['content']} ({number})", "external_id": str(number)}
            for number, turn in enumerate(islice(cycle(turns), LOADED))
        ]
        seconds = _load(install.agent("loading"), loaded)
        print(f"  Loading and embedding {LOADED:,} messages: {LOADED / seconds:.0f} a second")
        for name in peers.available():
            rows[name] = _peer(install, name, conversations, loaded, seconds)
    if given.chart:
        given.chart.write_text(chart.drawn(rows), encoding="utf-8")


def _send(api, messages):
    session = api.post("sessions", extract=False, max_chars=1)["id"]
    api.post(f"sessions/{session}/messages", messages=messages)


def _load(api, messages):
    began = time.perf_counter()
    for start in range(0, len(messages), 500):
        _send(api, messages[start : start + 500])
    settle(api)
    return time.perf_counter() - began


def _ours(agents, rerank):
    def search(number, question):
        began = time.perf_counter()
        found = agents[number].post("search", query=question, types=["message"], rerank=rerank)
        taken = 1000 * (time.perf_counter() - began)
        assert (found["mode"], found["reranked"]) == ("hybrid", rerank), found["notice"]
        return [hit["external_id"] for hit in found["results"]], taken

    return search


def _peer(install, name, conversations, loaded, our_seconds):
    def as_items(messages):
        return [(message["external_id"], locomo.spoken(message)) for message in messages]

    with peers.Peer(name, peers.empty_database(install.server.home)) as peer:
        for number, conversation in enumerate(conversations):
            peer.add(f"conversation-{number}", as_items(conversation.turns))
        row = _score(
            name, conversations, lambda n, q: peer.search(f"conversation-{n}", q), peer.peak_mb
        )
        # mem0 in its quickest form.
        if name == "mem0-plain":
            theirs = peer.add("loading", as_items(loaded))
            what = f"{name}'s adds / loading and embedding"
            report(what, theirs, our_seconds, 1.5, "s", at_least=True)
    return row


def _score(name, conversations, search, peak):
    """Recall and the median time."""
    shares, times = [], []
    for number, conversation in enumerate(conversations):
        for question, evidence in conversation.questions:
            found, taken = search(number, question)
            shares.append(len(evidence.intersection(found)) / len(evidence))
            times.append(taken)
    recall = statistics.mean(shares)
    print(
        f"  {name:22}recall {100 * recall:.1f} on {len(shares)} questions, {spread(times)}, "
        f"peak {peak():.0f} MB",
        flush=True,
    )
    return recall, statistics.median(times)
