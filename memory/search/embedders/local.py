"""Embeddings from a model that runs in this process."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from memory.search.inference import files
from memory.search.inference.conversion import converted
from memory.search.inference.files import HubModel, ModelFiles
from memory.search.inference.loader import Loader

if TYPE_CHECKING:
    from memory.search.embedders.sentence_model import SentenceModel

BUILT_IN = {
    "local": HubModel("Xenova/all-MiniLM-L6-v2", ("onnx/model.onnx", files.TOKENIZER)),
    "multilingual": HubModel(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        (files.CONFIG, files.SAFETENSORS, files.TOKENIZER, files.POOLING, files.SENTENCE_CONFIG),
    ),
}


class LocalEmbedder:
    def __init__(self, source: HubModel | ModelFiles) -> None:
        self._loader = Loader("embedding model", partial(_find, source), keep=False)

    @property
    def is_warm(self) -> bool:
        return self._loader.keep

    def embed_passages(self, texts: list[str]) -> list[list[float] | None]:
        vectors = self._loader.wait().embed_passages(texts)
        self._loader.touch()
        return vectors

    def embed_query(self, text: str) -> list[float]:
        return self._loader.without_fetching().embed_query(text)

    def warm_up(self) -> None:
        """Load the model and keep it, as a web process does so that no search waits for it."""
        self._loader.keep = True
        self._loader.start()


def _find(source: HubModel | ModelFiles, fetch: bool) -> "Callable[[], SentenceModel] | None":
    # First, as without onnxruntime a download would be wasted.
    from memory.search.embedders.sentence_model import SentenceModel

    found = source.find(download=fetch)
    if found is None:
        return None
    graph = found.onnx or converted(found, "embed", convert=fetch)
    return partial(SentenceModel, found, graph) if graph else None
