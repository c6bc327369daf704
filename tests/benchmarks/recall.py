"""How much of a question's evidence a search finds in LoCoMo."""

import statistics
import time

from tests.benchmarks import chart, locomo, peers
from tests.benchmarks.install import installed, peak_mb, settle
from tests.benchmarks.measuring import report_share, spread


def run(given):
    conversations = locomo.read(given.locomo)
    with installed() as install:
        from memory.search import rerankers

        agents = [install.agent(f"conversation-{n}") for n in range(len(conversations))]
        for api, conversation in zip(agents, conversations, strict=True):
            for session in conversation.sessions:
                send(api, session)
        settle(agents[0])
        [web], recalls = install.processes("web"), {}
        for name, rerank, target in (("Minutebook", False, 84), ("Minutebook, reranked", True, 84)):
            if rerank:
                rerankers.prepare()
            recalls[name] = _score(name, conversations, _ours(agents, rerank), lambda: peak_mb(web))
            report_share(f"Evidence recall@10: {name}", recalls[name], target)
        for name in peers.available():
            recalls[name] = _peer(install, name, conversations)
    if given.chart:
        given.chart.write_text(chart.drawn(recalls), encoding="utf-8")


def send(api, messages):
    session = api.post("sessions", extract=False, max_chars=1)["id"]
    api.post(f"sessions/{session}/messages", messages=messages)


def _ours(agents, rerank):
    def search(number, question):
        began = time.perf_counter()
        found = agents[number].post("search", query=question, types=["message"], rerank=rerank)
        taken = 1000 * (time.perf_counter() - began)
        assert (found["mode"], found["reranked"]) == ("hybrid", rerank), found["notice"]
        return [hit["external_id"] for hit in found["results"]], taken

    return search


def _peer(install, name, conversations):
    def as_items(messages):
        return [(message["external_id"], locomo.spoken(message)) for message in messages]

    with peers.Peer(name, peers.empty_database(install.server.home)) as peer:
        for number, conversation in enumerate(conversations):
            peer.add(f"conversation-{number}", as_items(conversation.turns))
        return _score(
            name, conversations, lambda n, q: peer.search(f"conversation-{n}", q), peer.peak_mb
        )


def _score(name, conversations, search, peak):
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
    return recall
