"""The passages that still need a vector."""

from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from memory.models import Embedding, Passage


def awaiting_vectors(company_id: UUID, model: str) -> QuerySet[Passage]:
    # Two ranges use the index, which "not equal" would not.
    other_model = Q(embedded_with__lt=model) | Q(embedded_with__gt=model)
    return Passage.objects.filter(other_model, company_id=company_id)


def without_vectors(company_id: UUID, model: str) -> QuerySet[Passage]:
    """Leaves out those that `reembed` has prepared, and no worker has switched over yet."""
    vector = Embedding.objects.filter(passage=OuterRef("id"), model=model)
    return Passage.objects.filter(~Exists(vector), company_id=company_id)
