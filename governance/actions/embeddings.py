from uuid import UUID

from memory.search import candidates, embedders
from memory.store import vectors

BATCH = 64


def embed_next_batch(company_id: UUID) -> int:
    """Give vectors to some passages that lack them, and say how many got one."""
    model = embedders.model_name()
    if model is None:
        return 0
    waiting = candidates.awaiting_vectors(company_id, model)[:BATCH]
    batch = {
        passage_id: f"{heading}: {text}" if heading else text
        for passage_id, heading, text in waiting.values_list("id", "heading", "text")
    }
    if not batch:
        return 0
    return vectors.save(model, list(batch), embedders.embed_passages(list(batch.values())))
