"""Keeps a note's "supported by" and "contradicted by" links true of the words that it has now."""

from uuid import UUID

from governance.access.actor import Actor
from governance.models import AuditFinding
from memory.models import Link, LinkKind, Note
from memory.versions import all_versions

_KINDS = (LinkKind.SUPPORTS, LinkKind.CONTRADICTS)


def follow(actor: Actor, note_id: UUID) -> None:
    """Link each source as its latest audit of these very words found, and in no other way.

    Findings stay, so words that are restored or put back get their links again.
    """
    findings = AuditFinding.objects.filter(note=note_id)
    sources = set(findings.values_list("audit__source", flat=True))
    if not sources:
        return
    words = Note.objects.filter(id=note_id).values("fingerprint")
    same_words = all_versions().filter(id=note_id, fingerprint__in=words).values("version")
    judged = findings.filter(note_version__in=same_words).order_by("-audit__created_at")
    latest: dict[UUID, UUID] = {}
    wanted = {
        (source, kind)
        for source, audit, kind in judged.values_list("audit__source", "audit", "kind")
        if latest.setdefault(source, audit) == audit and kind in _KINDS
    }
    links = Link.objects.filter(to_id=note_id, from_id__in=sources, kind__in=_KINDS)
    links.filter(id__in=[one.id for one in links if (one.from_id, one.kind) not in wanted]).delete()
    shared = {"company": actor.company, "from_type": "source", "to_type": "note", "to_id": note_id}
    author = Actor.system(actor.company).as_author
    Link.objects.bulk_create(
        [Link(from_id=source, kind=kind, **shared, **author) for source, kind in wanted],
        ignore_conflicts=True,
    )
