"""The built-in model: finding, downloading and loading it, once for each process."""

import ctypes
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from memory.search.embedders.availability import BackOff, EmbedderUnavailable

if TYPE_CHECKING:
    from memory.search.embedders.onnx_model import OnnxModel

logger = logging.getLogger(__name__)

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = ("onnx/model.onnx", "tokenizer.json")
IDLE_SECONDS = 10


class LocalEmbedder:
    def __init__(self) -> None:
        self._model: OnnxModel | None = None
        # Two locks, because a query may wait for a load but never for a download.
        self._loading = threading.Lock()
        self._downloading = threading.Lock()
        self._warming = threading.Lock()
        self._back_off = BackOff(first_seconds=30, max_seconds=900)
        self._keep = False
        self._idle_timer: threading.Timer | None = None

    def embed_passages(self, texts: list[str]) -> list[list[float]]:
        try:
            return self._ready_model().embed(texts)
        finally:
            self._release_when_idle()

    def embed_query(self, text: str) -> list[float]:
        model = self._model or self._load_from_cache()
        if model is None:
            self._load_in_background()
            raise EmbedderUnavailable("The embedding model is still being downloaded.")
        self._release_when_idle()
        return model.embed([text])[0]

    def warm_up(self) -> None:
        """Load the model and keep it, as a web process does so that no search waits for it."""
        self._keep = True
        self._load_in_background()

    def _release_when_idle(self) -> None:
        """Workers embed in bursts, and each would otherwise hold its own 170 MB for ever."""
        if self._keep:
            return
        if self._idle_timer:
            self._idle_timer.cancel()
        self._idle_timer = threading.Timer(IDLE_SECONDS, self._release)
        self._idle_timer.daemon = True
        self._idle_timer.start()

    def _release(self) -> None:
        if not self._keep:
            self._model = None
            # glibc holds on to freed memory until it is asked for it.
            if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
                trim(0)

    def _load_in_background(self) -> None:
        if self._model is None and self._warming.acquire(blocking=False):
            threading.Thread(target=self._warm, name="embedder-warm-up", daemon=True).start()

    def _warm(self) -> None:
        try:
            with suppress(EmbedderUnavailable):  # Logged already, and told to the next caller.
                self._ready_model().embed(["The first run is the slowest."])
        finally:
            self._warming.release()

    def _ready_model(self) -> "OnnxModel":
        if model := self._model or self._load_from_cache():
            return model
        with self._downloading:
            if model := self._load_from_cache():
                return model
            with self._reporting("downloaded from Hugging Face"):
                from huggingface_hub import hf_hub_download

                paths = [hf_hub_download(REPOSITORY, name) for name in FILES]
            with self._loading:
                return self._model or self._load(paths)

    def _load_from_cache(self) -> "OnnxModel | None":
        with self._loading:
            if self._model:
                return self._model
            self._back_off.check()
            with self._reporting("loaded"):
                # Both libraries report home by default, and read these when first imported.
                os.environ["ORT_DISABLE_TELEMETRY"] = "1"
                os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
                os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
                import onnxruntime  # noqa: F401 (without it, a download would be wasted)
                from huggingface_hub import try_to_load_from_cache

                found = [try_to_load_from_cache(REPOSITORY, name) for name in FILES]
            paths = [path for path in found if isinstance(path, str)]
            return self._load(paths) if len(paths) == len(FILES) else None

    def _load(self, paths: list[str]) -> "OnnxModel":
        with self._reporting("loaded"):
            from memory.search.embedders.onnx_model import OnnxModel

            self._model = OnnxModel(*paths)
        return self._model

    @contextmanager
    def _reporting(self, step: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # These libraries' errors have no narrower base.
            reason = f"The embedding model couldn't be {step}."
            if isinstance(error, ModuleNotFoundError):
                reason = f"Local embeddings need the package {error.name}, which isn't installed."
            logger.warning("%s %s: %s", reason, type(error).__name__, error)
            self._back_off.failed(reason)
            raise EmbedderUnavailable(reason) from error
