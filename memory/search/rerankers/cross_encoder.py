"""A cross-encoder: a model that reads a query and a text together, and scores the pair."""

import math
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from memory.search.inference.availability import ModelUnavailable
from memory.search.inference.files import ModelFiles
from memory.search.inference.network import Network

# Room for a question and as much of a passage as the embedder reads.
MAX_TOKENS = 320
MAX_THREADS = 4


class CrossEncoder:
    """Safe to share between threads."""

    def __init__(self, files: ModelFiles, graph: Path) -> None:
        self._network = Network(files, graph, MAX_TOKENS)
        if self._network.run([self._network.encode("Ready?", "Ready.")]).size not in (1, 2):
            raise ModelUnavailable("It isn't a cross-encoder: it gives no single score for a pair.")
        # One pool for all searches, so that together they can't take more threads than this.
        self._threads = ThreadPoolExecutor(min(MAX_THREADS, _cores()), "reranker")

    def score(self, query: str, texts: list[str]) -> list[float]:
        # One pair a run: it is no slower, and in int8 a score would vary with the rest of a batch.
        return list(self._threads.map(partial(self._score, query), texts))

    def _score(self, query: str, text: str) -> float:
        logits = self._network.run([self._network.encode(query, text)]).ravel()
        # A model with two classes gives "irrelevant" and then "relevant".
        score = float(logits[0] if len(logits) == 1 else logits[1] - logits[0])
        if not math.isfinite(score):
            raise ModelUnavailable("The reranking model gave no score for a text.")
        return score


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
