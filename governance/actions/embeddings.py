from uuid import UUID

from memory.search import candidates, embedders
from memory.store import passages

BATCH = 64


def embed_next_batch(company_id: UUID) -> int:
    """Give vectors to some passages that lack them, and say how many got one."""
    model = embedders.model_name()
    if model is None:
        return 0
    batch = dict(candidates.awaiting_vectors(company_id, model).values_list("id", "text")[:BATCH])
    if not batch:
        return 0
    return passages.save_vectors(model, list(batch), embedders.embed_passages(list(batch.values())))
