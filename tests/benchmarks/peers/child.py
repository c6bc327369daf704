"""A peer's process. It times each call itself, so that the pipe costs the peer nothing."""

import os
import pickle
import re
import resource
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse
from starlette.routing import Route

from memory.search.embedders.local import BUILT_IN, LocalEmbedder
from tests.benchmarks.peers import database
from tests.running import free_port, wait_for


class Timed:
    def open(self, name, options, folder):
        embedder = LocalEmbedder(BUILT_IN["local"])
        embedder.warm_up()
        width = len(embedder.read_passages(["Ready."])[0].vector)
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

    def listen(self):
        """Serve `POST /search` by uvicorn, with no key and no log, and return the address."""

        async def search(request):
            asked = await request.json()
            ids = await run_in_threadpool(self.store.search, asked["owner"], asked["query"], 10)
            return JSONResponse(ids)

        app = Starlette(routes=[Route("/search", search, methods=["POST"])])
        server = uvicorn.Server(uvicorn.Config(app, port=free_port(), log_level="error"))
        threading.Thread(target=server.run, daemon=True).start()
        wait_for(lambda: server.started)
        return f"http://127.0.0.1:{server.config.port}"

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
