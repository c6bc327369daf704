"""Running a sentence model with onnxruntime. Slow to import, so only `local` does, when needed."""

from collections.abc import Iterator

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from memory.text.cleaning import clean

MAX_TOKENS = 256
# Far more than those tokens cover. It saves tokenizing all of a long text.
MAX_CHARACTERS = 8000
# Larger batches are no faster on one thread, and take more memory.
BATCH_TOKENS = 512


class OnnxModel:
    """Safe to share between threads."""

    def __init__(self, model_path: str, tokenizer_path: str) -> None:
        tokenizer = Tokenizer.from_file(tokenizer_path)
        tokenizer.padding = None
        tokenizer.truncation = Truncation(MAX_TOKENS)
        self._tokenizer = tokenizer.compile()

        options = onnxruntime.SessionOptions()
        # Every web process and worker has a copy, and they share the cores with PostgreSQL.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_session_config_entry("session.inter_op.allow_spinning", "0")
        options.enable_cpu_mem_arena = False
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            model_path, options, providers=["CPUExecutionProvider"]
        )

    def embed(self, texts: list[str]) -> list[list[float]]:
        # Not encode_batch, whose thread pool doesn't survive a fork.
        encoded = [self._tokenizer.encode(clean(text[:MAX_CHARACTERS])).ids for text in texts]
        vectors: dict[int, list[float]] = {}
        for batch in _batches([len(ids) for ids in encoded]):
            vectors.update(zip(batch, self._run([encoded[i] for i in batch]), strict=True))
        return [vectors[i] for i in range(len(texts))]

    def _run(self, rows: list[list[int]]) -> list[list[float]]:
        ids = np.zeros((len(rows), max(map(len, rows))), dtype=np.int64)
        mask = np.zeros_like(ids)
        for i, row in enumerate(rows):
            ids[i, : len(row)] = row
            mask[i, : len(row)] = 1
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, inputs)[0]
        # The sum points the same way as the mean.
        pooled = np.stack([states[i, : len(row)].sum(axis=0) for i, row in enumerate(rows)])
        return (pooled / np.linalg.norm(pooled, axis=1, keepdims=True)).tolist()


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
