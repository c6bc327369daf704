"""How fast messages are stored and embedded, against mem0's adds."""

import time
from itertools import cycle, islice

from tests.benchmarks import locomo, peers
from tests.benchmarks.install import installed, settle
from tests.benchmarks.measuring import report
from tests.benchmarks.recall import send

LOADED = 5000
# mem0 in its quickest form.
PEER = "mem0-plain"


def run(given):
    turns = [turn for conversation in locomo.read(given.locomo) for turn in conversation.turns]
    messages = [
        turn | {"content": f"{turn['content']} ({number})", "external_id": str(number)}
        for number, turn in enumerate(islice(cycle(turns), LOADED))
    ]
    with installed() as install:
        api, began = install.agent("loading"), time.perf_counter()
        for start in range(0, LOADED, 500):
            send(api, messages[start : start + 500])
        settle(api)
        ours = time.perf_counter() - began
        print(f"  Loading and embedding {LOADED:,} messages: {LOADED / ours:.0f} a second")
        if PEER in peers.available():
            with peers.Peer(PEER, peers.empty_database(install.server.home)) as peer:
                items = [(message["external_id"], locomo.spoken(message)) for message in messages]
                theirs = peer.add("loading", items)
            report(f"{PEER}'s adds / loading and embedding", theirs, ours, 1.5, "s", at_least=True)
