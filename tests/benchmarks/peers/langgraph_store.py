"""LangGraph's PostgresStore, with its default HNSW index. It searches by vector alone."""

import psycopg
from langgraph.store.base import PutOp
from langgraph.store.postgres import PostgresStore
from psycopg.rows import dict_row

BATCH = 500


class LangGraph:
    def __init__(self, options, embedder, width):
        self._embedder, self._ready = embedder, {}
        # As the store's own from_conn_string connects.
        self._connection = psycopg.connect(
            **options, autocommit=True, prepare_threshold=0, row_factory=dict_row
        )
        index = {"dims": width, "embed": self._embed, "fields": ["text"]}
        self._store = PostgresStore(self._connection, index=index)
        self._store.setup()

    def add(self, owner, items):
        for start in range(0, len(items), BATCH):
            self._store.batch(
                PutOp((owner,), str(key), {"id": key, "text": text})
                for key, text in items[start : start + BATCH]
            )

    def preload(self, owner, items, vectors):
        self._ready = {text: vector for (_, text), vector in zip(items, vectors, strict=True)}
        self.add(owner, items)
        self._ready = {}

    def search(self, owner, query, limit):
        return [hit.value["id"] for hit in self._store.search((owner,), query=query, limit=limit)]

    def close(self):
        self._connection.close()

    def _embed(self, texts):
        if self._ready:
            return [self._ready[text].tolist() for text in texts]
        # The store embeds queries and passages alike.
        return [one.vector for one in self._embedder.read_passages(list(texts))]
