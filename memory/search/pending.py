"""The passages that still need a vector."""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from memory.models import Embedding, Passage
from memory.search import embedders


def awaiting_vectors(company_id: UUID, model: str) -> QuerySet[Passage]:
    # Two ranges use the index, which "not equal" would not.
    other_model = Q(embedded_with__lt=model) | Q(embedded_with__gt=model)
    return Passage.objects.filter(other_model, company_id=company_id)


def without_signs(company_id: UUID) -> QuerySet[Passage]:
    return Passage.objects.filter(company_id=company_id, predates_signs=True, item_type="message")


def stages(company_id: UUID, model: str) -> list[QuerySet[Passage]]:
    """Return all that waits for the embedder: first for a vector, then only for its signs."""
    if not embedders.gives_token_signs():
        return [awaiting_vectors(company_id, model)]
    embedded = without_signs(company_id).filter(embedded_with=model)
    return [awaiting_vectors(company_id, model), embedded]


def without_vectors(company_id: UUID, model: str) -> QuerySet[Passage]:
    """Leaves out those that `reembed` has prepared, and no worker has switched over yet."""
    vector = Embedding.objects.filter(passage=OuterRef("id"), model=model)
    return Passage.objects.filter(~Exists(vector), company_id=company_id)
