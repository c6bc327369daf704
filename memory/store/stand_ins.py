from memory.models import ActorType, Paragraph
from memory.trust import Trust


def stand_in(lead: Paragraph, text: str, *, version: int) -> Paragraph:
    """Add a paragraph to take the place of a heading that is withdrawn or erased."""
    return Paragraph.objects.create(
        company_id=lead.company_id,
        document_id=lead.document_id,
        version=version,
        placed_earlier=lead.version,
        text=text,
        trust=Trust.UNCHECKED,
        trust_reason="It marks where words were taken out.",
        author_type=ActorType.SYSTEM,
        author_name="Minutebook",
    )
