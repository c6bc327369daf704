"""Other memory libraries, each in a process of its own, with our embedder and no language model.

    with running() as server, Peer("langgraph", empty_database(server.home)) as peer:
        peer.add("ada", [(1, "The boiler was serviced in May.")])
        ids, milliseconds = peer.search("ada", "When was the boiler serviced?")

They need the `peers` extra. All of mem0 but "mem0-plain" also needs spaCy's English model:
`python -m spacy download en_core_web_sm`. "mem0-qdrant" needs fastembed too, whose BM25 works
with our tokenizers though it asks for an older one: `pip install --no-deps fastembed==0.10.0`.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from importlib.util import find_spec

from tests.benchmarks.peers.database import empty_database
from tests.running import PATIENCE, ROOT

__all__ = ["Peer", "available", "empty_database"]

MODULES = {
    # As installed by default, on pgvector. With no lemmas or entities, it is mem0's quickest.
    "mem0-plain": ("mem0",),
    # With BM25. Qdrant's local mode scans in Python, so its speed says nothing of a server's.
    "mem0-qdrant": ("mem0", "spacy", "en_core_web_sm", "fastembed"),
    "langgraph": ("langgraph.store.postgres",),
}
# The libraries read these when first imported.
NO_TELEMETRY = {
    "MEM0_TELEMETRY": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "LANGCHAIN_TRACING_V2": "false",
}


def available():
    """Names of the peers whose packages are installed."""
    return [name for name, modules in MODULES.items() if all(map(_is_installed, modules))]


class Peer:
    """Items are (id, text), with ids that are strings or integers, unique for their owner."""

    def __init__(self, name, connection_options):
        if name not in available():
            raise ValueError(f"{name} isn't among the installed peers: {available()}.")
        self.name, self._options = name, connection_options

    def __enter__(self):
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="minutebook-peer-"))
            self._child = subprocess.Popen(
                [sys.executable, "-m", "tests.benchmarks.peers.child"],
                cwd=ROOT,
                env=os.environ | NO_TELEMETRY | {"MEM0_DIR": folder},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
            stack.callback(self._stop)
            self._call("open", self.name, self._options, folder)
            self._close = stack.pop_all().close
        return self

    def __exit__(self, *error):
        self._close()

    def add(self, owner, items):
        """Embed and store through the peer's public call. Gives the seconds that it took."""
        return self._call("add", owner, list(items))

    def preload(self, owner, items, vectors):
        """Store what `add` would, from ready vectors. It rebuilds an index, so call it seldom."""
        self._call("preload", owner, list(items), vectors)

    def search(self, owner, query, limit=10):
        """The ids found, best first, and the milliseconds that it took, embedding included."""
        return self._call("search", owner, query, limit)

    def listen(self):
        """Serve its search over HTTP too, and return the address."""
        return self._call("listen")

    def peak_mb(self):
        """The process's greatest resident size so far. PostgreSQL's is not part of it."""
        return self._call("peak_mb")

    def _call(self, *request):
        try:
            pickle.dump(request, self._child.stdin)
            self._child.stdin.flush()
            return pickle.load(self._child.stdout)
        except (EOFError, BrokenPipeError):
            raise RuntimeError(f"{self.name} stopped. Its error is printed above.") from None

    def _stop(self):
        with suppress(BrokenPipeError):
            self._child.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(PATIENCE)
        self._child.kill()
        self._child.wait()
        self._child.stdout.close()


def _is_installed(module):
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:  # A dotted name's parent is missing.
        return False
