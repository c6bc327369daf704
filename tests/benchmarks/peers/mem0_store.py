"""mem0 with `infer=False`, which stores each text as given and never asks a language model."""

import hashlib
import logging
import sys
import uuid
from datetime import UTC, datetime
from unittest.mock import patch

from mem0 import Memory
from mem0.embeddings.base import EmbeddingBase
from mem0.utils import spacy_models
from mem0.utils.factory import EmbedderFactory, LlmFactory
from mem0.utils.lemmatization import lemmatize_for_bm25
from psycopg.conninfo import make_conninfo

from tests.benchmarks.peers import database

BATCH = 500


class Mem0:
    def __init__(self, name, options, embedder, width, folder):
        if name == "mem0-plain":
            # As if spaCy weren't installed, which mem0 allows for and warns of.
            sys.modules["spacy"] = None
            logging.getLogger(spacy_models.__name__).setLevel(logging.ERROR)
        else:
            assert spacy_models.get_nlp_lemma(), "mem0 would silently search without lemmas."
        self._on_qdrant = name == "mem0-qdrant"
        if self._on_qdrant:
            provider, place = "qdrant", {"path": str(folder / "qdrant"), "on_disk": True}
        else:
            provider, place = "pgvector", {"connection_string": make_conninfo(**options)}
        config = place | {"collection_name": "mem0", "embedding_model_dims": width}
        # Its configuration takes only the providers that it ships with.
        with (
            patch.object(EmbedderFactory, "create", return_value=_Embedder(embedder)),
            patch.object(LlmFactory, "create", return_value=None),
        ):
            self._memory = Memory.from_config(
                {"vector_store": {"provider": provider, "config": config}}
            )
        if self._on_qdrant:
            self._memory.vector_store._bm25_encoder = _bm25(folder)
        else:
            self._memory.vector_store.create_col()
            # mem0 filters every search on this, but leaves it unindexed.
            database.execute(options, "CREATE INDEX ON mem0 ((payload->>'user_id'))")
        # Metadata is for a whole call, so sending our ids in it would take a call for each text.
        self._ids = {}

    def add(self, owner, items):
        for start in range(0, len(items), BATCH):
            batch = items[start : start + BATCH]
            messages = [{"role": "user", "content": text} for _, text in batch]
            added = self._memory.add(messages, user_id=owner, infer=False)["results"]
            self._ids |= {row["id"]: key for row, (key, _) in zip(added, batch, strict=True)}

    def preload(self, owner, items, vectors):
        """The rows that `add` writes, less their history, which no search reads."""
        now = datetime.now(UTC).isoformat()
        common = {"user_id": owner, "role": "user", "created_at": now, "updated_at": now}
        for start in range(0, len(items), BATCH):
            keys, texts = zip(*items[start : start + BATCH], strict=True)
            ids = [str(uuid.uuid4()) for _ in keys]
            payloads = [
                common | {"data": text, "hash": _hash(text), "text_lemmatized": lemmas}
                for text, lemmas in zip(texts, _lemmatized(texts), strict=True)
            ]
            rows = [vector.tolist() for vector in vectors[start : start + BATCH]]
            self._memory.vector_store.insert(vectors=rows, payloads=payloads, ids=ids)
            self._ids.update(zip(ids, keys, strict=True))

    def search(self, owner, query, limit):
        # With no threshold, as a weak hit can only raise recall.
        found = self._memory.search(query, filters={"user_id": owner}, top_k=limit, threshold=0)
        return [self._ids[hit["id"]] for hit in found["results"]]

    def close(self):
        if self._on_qdrant:
            self._memory.vector_store.client.close()
            return
        for store in filter(None, (self._memory.vector_store, self._memory._entity_store)):
            store.connection_pool.close()


class _Embedder(EmbeddingBase):
    def __init__(self, embedder):
        super().__init__()
        self._embedder = embedder

    def embed(self, text, memory_action=None):
        if memory_action == "search":
            return self._embedder.read_query(text).vector
        return self.embed_batch([text])[0]

    def embed_batch(self, texts, memory_action="add"):
        return [one.vector for one in self._embedder.read_passages(texts)]


def _bm25(folder):
    """The encoder that mem0 would load, with nothing to download.

    Its only file is a list of stop words. spaCy's stands in, as mem0 drops those beforehand.
    """
    from fastembed import SparseTextEmbedding
    from spacy.lang.en.stop_words import STOP_WORDS

    (folder / "english.txt").write_text("\n".join(STOP_WORDS), encoding="utf-8")
    return SparseTextEmbedding(
        "Qdrant/bm25", cache_dir=str(folder), specific_model_path=str(folder)
    )


def _hash(text):
    return hashlib.md5(text.encode()).hexdigest()


def _lemmatized(texts):
    """mem0's own lemmas, but with spaCy run over the texts together, which is quicker."""
    if not (nlp := spacy_models.get_nlp_lemma()):
        return texts
    lowered = [text.lower() for text in texts]
    parsed = dict(zip(lowered, nlp.pipe(lowered, batch_size=32), strict=True))
    with patch.object(spacy_models, "get_nlp_lemma", lambda: parsed.__getitem__):
        return [lemmatize_for_bm25(text) for text in texts]
