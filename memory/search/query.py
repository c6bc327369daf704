"""One search, by keyword and, when the embedder answers, by meaning."""

from dataclasses import dataclass

from memory.scope import Scope
from memory.search import candidates, embedders
from memory.search.candidates import Filters
from memory.search.ranking import Hit, fuse

# Below this cosine a passage is merely the least unrelated one.
RELATED = 0.3


@dataclass(frozen=True)
class Query:
    text: str
    model: str | None = None
    vector: list[float] | None = None
    notice: str | None = None

    @classmethod
    def prepare(cls, text: str) -> "Query":
        model = embedders.model_name()
        if model is None:
            return cls(text, notice="Embeddings are off, so these are keyword matches only.")
        try:
            return cls(text, model, embedders.embed_query(text))
        except embedders.EmbedderUnavailable as error:
            return cls(text, notice=f"These are keyword matches only. {error}")

    @property
    def mode(self) -> str:
        return "hybrid" if self.vector else "keyword"

    def run(self, scope: Scope, filters: Filters, *, related_only: bool = False) -> list[Hit]:
        by_meaning = []
        if self.model and self.vector:
            by_meaning = candidates.by_meaning(scope, filters, self.model, self.vector)
        if related_only:
            by_meaning = [found for found in by_meaning if found.score >= RELATED]
        return fuse(candidates.by_keyword(scope, filters, self.text), by_meaning, self.model)
