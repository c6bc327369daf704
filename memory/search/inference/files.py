"""A model's files, from the Hugging Face cache or from the operator's folder."""

import hashlib
import json
import os
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from memory.search.inference.availability import ModelUnavailable

CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
SAFETENSORS = "model.safetensors"
ONNX = ("onnx/model.onnx", "model.onnx")
QUANTIZED_ONNX = "onnx/model_quantized.onnx"
MODULES = "modules.json"
POOLING = "1_Pooling/config.json"
SENTENCE_CONFIG = "sentence_bert_config.json"
PROMPTS = "config_sentence_transformers.json"

# Everything in a folder that can change a model's answers.
_READ = (
    *(CONFIG, TOKENIZER, SAFETENSORS, MODULES, POOLING, SENTENCE_CONFIG, PROMPTS),
    *(name + ending for name in ONNX for ending in ("", "_data", ".data")),
)


@dataclass(frozen=True)
class ModelFiles:
    paths: dict[str, Path]
    # Differs whenever the files do.
    digest: str

    @property
    def onnx(self) -> Path | None:
        return next(
            (self.paths[name] for name in (*ONNX, QUANTIZED_ONNX) if name in self.paths), None
        )

    def json(self, name: str) -> Any:
        """What a settings file holds, or an empty dict if the model has none."""
        if name not in self.paths:
            return {}
        try:
            return json.loads(self.paths[name].read_bytes())
        except ValueError as error:
            raise ModelUnavailable(f"Its {name} isn't valid JSON.") from error

    def find(self, *, download: bool) -> "ModelFiles":
        return self


@dataclass(frozen=True)
class HubModel:
    repository: str
    names: tuple[str, ...]

    def find(self, *, download: bool) -> ModelFiles | None:
        """Uses the network only for files that the cache lacks, and only with `download`."""
        from memory.search.inference.hub import client

        found = [client.try_to_load_from_cache(self.repository, name) for name in self.names]
        paths = [path for path in found if isinstance(path, str)]
        if len(paths) < len(self.names):
            if not download:
                return None
            try:
                paths = [client.hf_hub_download(self.repository, name) for name in self.names]
            except Exception as error:  # Its errors have no narrower base.
                raise ModelUnavailable("It couldn't be downloaded from Hugging Face.") from error
        # The paths name the revision.
        digest = hashlib.sha256(repr(paths).encode()).hexdigest()
        return ModelFiles(dict(zip(self.names, map(Path, paths), strict=True)), digest)


@dataclass(frozen=True)
class Folder:
    """A folder that isn't read until its model is wanted."""

    path: str
    setting: str

    def find(self, *, download: bool) -> ModelFiles:
        return in_folder(self.path, self.setting)


def in_folder(folder: str, setting: str) -> ModelFiles:
    """The model now in the folder. Cheap, as the files are read again only when they change."""
    subject = f"The folder that {setting} names"
    root = Path(folder).expanduser() if folder.startswith("~/") else Path(folder)
    try:
        if not root.is_dir():
            problem = "is a file" if root.exists() else "doesn't exist"
            raise ModelUnavailable(f"{subject} {problem}.")
        stamps = _stamps(str(root))
        if TOKENIZER not in stamps:
            raise ModelUnavailable(f"{subject} has no {TOKENIZER}.")
        if stamps.keys().isdisjoint(ONNX) and not {SAFETENSORS, CONFIG} <= stamps.keys():
            raise ModelUnavailable(
                f"{subject} has no {', '.join(ONNX)}, or {SAFETENSORS} with {CONFIG}."
            )
        with _hashing:
            return _hashed(root, tuple(stamps.items()))
    except OSError as error:
        raise ModelUnavailable(f"{subject} can't be read: {error.strerror}.") from error


def _stamps(root: str) -> dict[str, tuple[int, ...]]:
    stamps: dict[str, tuple[int, ...]] = {}
    for name in _READ:
        try:
            status = os.stat(f"{root}/{name}")  # noqa: PTH116 (Path would double the time)
        except FileNotFoundError:
            continue
        # A copy can keep a file's modification time, but not its change time.
        stamps[name] = (status.st_ino, status.st_size, status.st_ctime_ns)
    return stamps


@cache
def _hashed(root: Path, stamps: tuple[tuple[str, tuple[int, ...]], ...]) -> ModelFiles:
    """By content alone, so that every machine with a copy agrees on the model's name."""
    paths = {name: root / name for name, _ in stamps}
    digest = hashlib.sha256()
    for name, path in paths.items():
        with path.open("rb") as file:
            digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
    return ModelFiles(paths, digest.hexdigest())


def _unlock() -> None:
    global _hashing
    _hashing = threading.Lock()


_hashing = threading.Lock()
os.register_at_fork(after_in_child=_unlock)
