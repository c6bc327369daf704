"""Tokenizing and running an ONNX model. Slow to import, so it is imported only when needed."""

import os
from collections.abc import Sequence
from pathlib import Path

# It reports home by default, and reads this when first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from tokenizers import Encoding, Tokenizer, Truncation

from memory.search.inference.availability import ModelUnavailable
from memory.search.inference.files import CONFIG, TOKENIZER, ModelFiles
from memory.text.cleaning import clean

# Far more than any limit on tokens covers. It saves tokenizing all of a long text.
MAX_CHARACTERS = 8000
MAX_TOKENS = 512

_STARTS = ("\u2581", "\u0120")
_INPUTS = {"input_ids": "ids", "token_type_ids": "type_ids", "attention_mask": "attention_mask"}


class Network:
    """Safe to share between threads."""

    def __init__(self, files: ModelFiles, graph: Path, max_tokens: int) -> None:
        positions = files.json(CONFIG).get("max_position_embeddings", MAX_TOKENS)
        self.max_tokens: int = min(max_tokens, positions, MAX_TOKENS)
        try:
            tokenizer = Tokenizer.from_file(str(files.paths[TOKENIZER]))
            tokenizer.padding = None
            tokenizer.truncation = Truncation(self.max_tokens)
            self._tokenizer = tokenizer.compile()
        except Exception as error:  # These libraries' errors have no narrower base.
            raise ModelUnavailable(f"Its {TOKENIZER} can't be read.") from error
        try:
            self._session = onnxruntime.InferenceSession(
                str(graph), _options(), providers=["CPUExecutionProvider"]
            )
        except Exception as error:
            raise ModelUnavailable("Its ONNX file is damaged or unsupported.") from error
        self._outputs = [self._session.get_outputs()[0].name]
        self._input_types = {
            wanted.name: np.int32 if wanted.type == "tensor(int32)" else np.int64
            for wanted in self._session.get_inputs()
        }
        if unknown := sorted(self._input_types.keys() - _INPUTS.keys()):
            raise ModelUnavailable(f"Its ONNX file wants an unknown input, {unknown[0]}.")

    def encode(self, *texts: str) -> Encoding:
        """The tokens of a text, or of a pair."""
        cleaned = [clean(text[:MAX_CHARACTERS]) for text in texts]
        # Not encode_batch, whose thread pool doesn't survive a fork.
        return self._tokenizer.encode(cleaned if len(cleaned) > 1 else cleaned[0])

    def words_of(self, row: Encoding) -> list[str]:
        """Return the word that each token is a piece of."""
        pieces = [self._tokenizer.id_to_token(id_) or "" for id_ in row.ids]
        # A tokenizer marks either the pieces that start a word, or those that carry one on.
        marks_starts = any(piece.startswith(_STARTS) for piece in pieces)
        words: list[list[str]] = []
        for piece in pieces:
            goes_on = piece[:1].isalnum() if marks_starts else piece.startswith("##")
            if not (goes_on and words):
                words.append([])
            words[-1].append(piece.removeprefix("##").lstrip("".join(_STARTS)))
        return ["".join(word) for word in words for _ in word]

    def run(self, rows: Sequence[Encoding]) -> np.ndarray:
        """The model's first output for the rows, which are padded on the right."""
        shape = (len(rows), max(map(len, rows)))
        inputs = {name: np.zeros(shape, kind) for name, kind in self._input_types.items()}
        for name, array in inputs.items():
            for index, row in enumerate(rows):
                array[index, : len(row)] = getattr(row, _INPUTS[name])
        try:
            return self._session.run(self._outputs, inputs)[0]
        except Exception as error:
            raise ModelUnavailable("The local model failed to run.") from error


def _options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    # Every web process and worker has a copy, and they share the cores with PostgreSQL.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # The arena makes runs quicker. It never shrinks, so the weights are kept out of it.
    options.enable_cpu_mem_arena = True
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    # It would keep a plan for every length of text, and gains nothing.
    options.enable_mem_pattern = False
    return options
