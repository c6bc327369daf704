"""A small random BERT to write to a folder, and the same model in plain numpy as a reference."""

import json
import math

import numpy as np
from safetensors.numpy import save_file

WORDS = (
    "[PAD] [UNK] [CLS] [SEP] bay four is for returns park behind the depot query passage".split()
)
WIDTH, HEADS, LAYERS, POSITIONS = 32, 4, 2, 64
CONFIG = {
    "model_type": "bert",
    "num_attention_heads": HEADS,
    "num_hidden_layers": LAYERS,
    "max_position_embeddings": POSITIONS,
}


def _special(token, type_id):
    return {"SpecialToken": {"id": token, "type_id": type_id}}


_FIRST = [_special("[CLS]", 0), {"Sequence": {"id": "A", "type_id": 0}}, _special("[SEP]", 0)]
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": {
        "type": "TemplateProcessing",
        "single": _FIRST,
        "pair": [*_FIRST, {"Sequence": {"id": "B", "type_id": 1}}, _special("[SEP]", 1)],
        "special_tokens": {
            token: {"id": token, "ids": [WORDS.index(token)], "tokens": [token]}
            for token in ("[CLS]", "[SEP]")
        },
    },
    "model": {
        "type": "WordPiece",
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
        "vocab": {word: index for index, word in enumerate(WORDS)},
    },
}


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


class TinyBert:
    def __init__(self, seed=0, labels=0):
        random = np.random.default_rng(seed)
        self.weights = {}

        def add(name, *shape, around=0.0, bias=True):
            self.weights[f"{name}.weight"] = random.normal(around, 0.2, shape)
            if bias:
                self.weights[f"{name}.bias"] = random.normal(0, 0.1, shape[0])

        for kind, rows in {"word": len(WORDS), "position": POSITIONS, "token_type": 2}.items():
            add(f"embeddings.{kind}_embeddings", rows, WIDTH, bias=False)
        add("embeddings.LayerNorm", WIDTH, around=1)
        for layer in (f"encoder.layer.{n}" for n in range(LAYERS)):
            for part in ("self.query", "self.key", "self.value", "output.dense"):
                add(f"{layer}.attention.{part}", WIDTH, WIDTH)
            add(f"{layer}.intermediate.dense", 2 * WIDTH, WIDTH)
            add(f"{layer}.output.dense", WIDTH, 2 * WIDTH)
            add(f"{layer}.attention.output.LayerNorm", WIDTH, around=1)
            add(f"{layer}.output.LayerNorm", WIDTH, around=1)
        if labels:
            add("pooler.dense", WIDTH, WIDTH)
            add("classifier", labels, WIDTH)

    def write(self, folder, dtype=np.float32):
        write_json(folder / "config.json", CONFIG)
        write_json(folder / "tokenizer.json", TOKENIZER)
        # A classifier's checkpoint keeps the encoder under "bert".
        prefix = "bert." if "classifier.weight" in self.weights else ""
        tensors = {
            name if name.startswith("classifier") else prefix + name: array.astype(dtype)
            for name, array in self.weights.items()
        }
        save_file(tensors, folder / "model.safetensors")
        return folder

    def states(self, first, second=None):
        tokens = ["[CLS]", *first.split(), "[SEP]"]
        rest = [*second.split(), "[SEP]"] if second else []
        rows = {
            "word": [WORDS.index(token) for token in tokens + rest],
            "position": list(range(len(tokens + rest))),
            "token_type": [0] * len(tokens) + [1] * len(rest),
        }
        x = sum(self.weights[f"embeddings.{k}_embeddings.weight"][at] for k, at in rows.items())
        x = self._norm("embeddings", x)
        for layer in (f"encoder.layer.{n}" for n in range(LAYERS)):
            q, k, v = (
                self._dense(f"{layer}.attention.self.{part}", x)
                .reshape(len(x), HEADS, -1)
                .swapaxes(0, 1)
                for part in ("query", "key", "value")
            )
            shares = np.exp(q @ k.swapaxes(1, 2) / math.sqrt(WIDTH / HEADS))
            attended = (shares / shares.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(x.shape)
            output = f"{layer}.attention.output"
            x = self._norm(output, x + self._dense(f"{output}.dense", attended))
            wide = self._dense(f"{layer}.intermediate.dense", x)
            wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
            x = self._norm(f"{layer}.output", x + self._dense(f"{layer}.output.dense", wide))
        return x

    def logits(self, query, text):
        pooled = np.tanh(self._dense("pooler.dense", self.states(query, text)[0]))
        return self._dense("classifier", pooled)

    def _dense(self, name, x):
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _norm(self, name, x):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"]
