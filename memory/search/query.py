"""One search, by keyword and, when the embedder answers, by meaning."""

from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

from memory import sql
from memory.scope import Scope
from memory.search import candidates, embedders
from memory.search.candidates import Filters
from memory.search.ranking import Hit, fuse

# Below this cosine a passage is merely the least unrelated one.
RELATED = 0.3
# How many passages each of the two ways of matching puts forward.
DEPTH = 100


class Query:
    """Embedding starts at once on a thread of its own, so the caller's SQL runs meanwhile."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.model = embedders.model_name()
        if self.model:
            thread = ThreadPoolExecutor(max_workers=1)
            self._embedding = thread.submit(embedders.embed_query, text)
            thread.shutdown(wait=False)

    @cached_property
    def notice(self) -> str | None:
        """Why the search can't go by meaning, if it can't."""
        if not self.model:
            return "Search by meaning is off, so these are keyword matches only."
        try:
            self._embedding.result()
        except embedders.EmbedderUnavailable as error:
            return f"These are keyword matches only. {error}"
        return None

    @property
    def mode(self) -> str:
        return "keyword" if self.notice else "hybrid"

    def run(
        self, scope: Scope, filters: Filters, *, related_only: bool = False, depth: int = DEPTH
    ) -> list[Hit]:
        by_keyword = candidates.by_keyword(scope, filters, self.text, depth)
        if self.notice or not self.model:
            return fuse(by_keyword, [], None)
        by_meaning = candidates.by_meaning(scope, filters, self.model, self._vector, depth)
        if related_only:
            by_meaning = [found for found in by_meaning if found.score >= RELATED]
        return fuse(by_keyword, by_meaning, self.model)

    @cached_property
    def _vector(self) -> str:
        return sql.vector_literal(self._embedding.result())
