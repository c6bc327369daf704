"""A sentence model: token vectors pooled into one, as its sentence-transformers files ask."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tokenizers import Encoding

from memory.search.embedders.meaning import Meaning
from memory.search.inference.availability import ModelUnavailable
from memory.search.inference.files import MODULES, POOLING, PROMPTS, SENTENCE_CONFIG, ModelFiles
from memory.search.inference.network import Network

DEFAULT_TOKENS = 256
# Larger batches are no faster on one thread, and take more memory.
BATCH_TOKENS = 512
# For a backlog of passages. More would starve the searches that share the machine.
THREADS = 2

Pool = Callable[[np.ndarray], np.ndarray]

_POOLS: dict[str, Pool] = {
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
    "max": lambda states: states.max(axis=0),
    # The sum points the same way as either mean.
    "mean": lambda states: states.sum(axis=0),
    "mean_sqrt_len": lambda states: states.sum(axis=0),
}


class SentenceModel:
    """Safe to share between threads."""

    def __init__(self, files: ModelFiles, graph: Path) -> None:
        config = files.json(SENTENCE_CONFIG)
        prompts = files.json(PROMPTS).get("prompts") or {}
        self._query_prompt = prompts.get("query") or ""
        self._passage_prompt = prompts.get("document") or prompts.get("passage") or ""
        self._lower_case = bool(config.get("do_lower_case"))
        self._pool = _pooling(files, prompted=bool(self._query_prompt or self._passage_prompt))
        self._network = Network(files, graph, config.get("max_seq_length") or DEFAULT_TOKENS)
        # This also spares the first search the first run, which is the slowest.
        trial = self._network.encode("Ready.")
        if self._network.run([trial]).shape[:-1] != (1, len(trial)):
            raise ModelUnavailable("It doesn't give a vector for each token.")

    def read_query(self, text: str) -> Meaning:
        row = self._encode(self._query_prompt + text)
        if meaning := self._embed([row])[0]:
            return meaning._replace(words=self._network.words_of(row))
        raise ModelUnavailable("The embedding model gave no vector for this text.")

    def read_passages(self, texts: list[str]) -> list[Meaning | None]:
        return self._embed([self._encode(self._passage_prompt + text) for text in texts])

    def _encode(self, text: str) -> Encoding:
        return self._network.encode(text.lower() if self._lower_case else text)

    def _embed(self, rows: list[Encoding]) -> list[Meaning | None]:
        meanings: list[Meaning | None] = [None] * len(rows)

        def embed(batch: list[int]) -> None:
            outputs = self._network.run([rows[index] for index in batch])
            for index, states in zip(batch, outputs, strict=True):
                tokens = states[: len(rows[index])]
                pooled = self._pool(tokens)
                if 0 < (length := np.linalg.norm(pooled)) < np.inf:
                    meanings[index] = Meaning((pooled / length).tolist(), _signs(tokens))

        batches = list(_batches([len(row) for row in rows]))
        if len(batches) == 1:
            embed(batches[0])
        else:
            with ThreadPoolExecutor(THREADS) as threads:
                list(threads.map(embed, batches))
        return meanings


def _signs(tokens: np.ndarray) -> bytes:
    bits = np.zeros((len(tokens), -(-tokens.shape[1] // 64) * 64), bool)
    bits[:, : tokens.shape[1]] = tokens > 0
    return np.packbits(bits).tobytes()


def _pooling(files: ModelFiles, *, prompted: bool) -> Pool:
    for module in files.json(MODULES):
        kind = module["type"].rpartition(".")[2]
        if kind not in ("Transformer", "Pooling", "Normalize"):
            raise ModelUnavailable(f"It has a {kind} module, which isn't supported.")
        if kind == "Pooling" and POOLING not in files.paths:
            raise ModelUnavailable(f"It lacks {POOLING}.")
    config = files.json(POOLING)
    if prompted and not config.get("include_prompt", True):
        raise ModelUnavailable("Its pooling leaves out the prompt, which isn't supported.")
    # Newer files name the mode. Older ones have a flag for each.
    named = config.get("pooling_mode") or [
        key for key, chosen in config.items() if key.startswith("pooling_mode_") and chosen
    ]
    modes = [named] if isinstance(named, str) else named or ["mean"]
    mode = " and ".join(
        name.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for name in modes
    )
    if mode not in _POOLS:
        raise ModelUnavailable(f"It pools by {mode}, which isn't supported.")
    return _POOLS[mode]


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Indexes in groups of similar length, so that little is spent on padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
