"""A peer's process. It times each call itself, so that the pipe costs the peer nothing."""

import os
import pickle
import re
import resource
import sys
import time
from contextlib import closing
from pathlib import Path

from memory.search.embedders.local import BUILT_IN, LocalEmbedder
from tests.benchmarks.peers import database


class Timed:
    def open(self, name, options, folder):
        embedder = LocalEmbedder(BUILT_IN["local"])
        embedder.warm_up()
        width = len(embedder.embed_passages(["Ready."])[0])
        self.options = options
        database.prepare(options)
        # Imported late, so that no peer's memory includes another's packages.
        if name == "langgraph":
            from tests.benchmarks.peers.langgraph_store import LangGraph

            self.store = LangGraph(options, embedder, width)
        else:
            from tests.benchmarks.peers.mem0_store import Mem0

            self.store = Mem0(name, options, embedder, width, Path(folder))
        # Models and tables that come on first use would otherwise count against the first call.
        self.store.add("warm-up", [(0, "Ada Lovelace lived in London.")])
        self.store.search("warm-up", "Where did Ada Lovelace live?", 1)

    def add(self, owner, items):
        start = time.perf_counter()
        self.store.add(owner, items)
        seconds = time.perf_counter() - start
        database.vacuum(self.options)
        return seconds

    def preload(self, owner, items, vectors):
        if len(items) != len(vectors):
            raise ValueError("Give one vector for each item.")
        with database.without_vector_indexes(self.options):
            self.store.preload(owner, items, vectors)
        database.vacuum(self.options)

    def search(self, owner, query, limit):
        start = time.perf_counter()
        ids = self.store.search(owner, query, limit)
        return ids, 1000 * (time.perf_counter() - start)

    def peak_mb(self):
        if sys.platform == "darwin":
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        # On Linux, ru_maxrss starts at the parent's size.
        return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024

    def close(self):
        if hasattr(self, "store"):
            self.store.close()


def serve():
    # Whatever a library prints must stay out of the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with replies, closing(Timed()) as peer:
        while sys.stdin.buffer.peek(1):
            method, *arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(getattr(peer, method)(*arguments), replies)
            replies.flush()


if __name__ == "__main__":
    serve()
