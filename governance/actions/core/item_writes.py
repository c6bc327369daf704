"""The steps that every write to memory shares: the lock, the version, the audit event, links."""

from collections.abc import Iterable, Sequence
from uuid import UUID, uuid4

from django.core.exceptions import ObjectDoesNotExist
from django.utils import timezone

from governance import jobs
from governance.access.actor import Actor
from governance.actions.core import audit, finding_links
from governance.errors import Conflict, NotFound, Stale
from governance.lib import locks, validation
from governance.models import Channel, JobKind
from memory import item_types, sql
from memory.models import Action, Change, Company, Kind, Link, LinkKind, Note
from memory.models.base import Record
from memory.search import embedders
from memory.store import bulk, echoes, overlaps
from memory.store import versions as store
from memory.versions import Kept

_TABLES = {"paragraph": "memory_paragraph", "session": "memory_session"}
_PARENT_TYPE = "coalesce({})".format(
    ", ".join(
        f"(SELECT '{name}' FROM {table} WHERE id = parent)"
        for name, table in ({n: of.table for n, of in item_types.ALL.items()} | _TABLES).items()
    )
)


def begin(actor: Actor, *owner_ids: UUID | None) -> None:
    """Lock, then read the session again: it may have fallen or ended since the call came in."""
    locks.memory_of(actor.company.id, *owner_ids)
    if not actor.session:
        return
    # Sharing the row keeps a report out, even when the owner isn't the session's agent.
    found = sql.prepared(
        "SELECT trust, ended_at FROM memory_session WHERE id = %s FOR SHARE", [actor.session.id]
    )
    # The passes write in a session's name once it is over.
    if not found or (found[0][1] and actor.channel != Channel.JOB):
        raise Conflict(
            "This session has ended, and takes no more writes. Open another.", code="session_ended"
        )
    actor.session.trust = found[0][0]


def take(actor: Actor, item: Kept, seen_version: int | None, *also: UUID | None) -> None:
    """Lock the item's owner, and bring the item up to date."""
    owner_id = item.agent_id
    begin(actor, owner_id, *also)
    try:
        item.refresh_from_db()
    except ObjectDoesNotExist as error:
        raise NotFound(item.type_name) from error
    if item.agent_id != owner_id:
        raise Stale(f"This {item.type_name} has just gone to another agent.")
    require_seen(item, seen_version)


def require_seen(item: Kept, seen_version: int | None) -> None:
    if seen_version is not None and seen_version != item.version:
        raise Stale(
            f"This {item.type_name} has changed: you saw version {seen_version}, and it is now at "
            f"version {item.version}, by {item.changed_by_name}."
        )


def save(actor: Actor, item: Kept, how: Change, *, reason: str = "", checked: bool = False) -> None:
    """Store the item as its first or next version. The caller holds its owner's lock."""
    reason = validation.words(reason, "reason", validation.REASON_LENGTH)
    stamp = store.Stamp(actor.type, actor.id, actor.name, actor.session_id, reason, checked)
    worded_as = getattr(item, "fingerprint", None)
    if how == Change.CREATED:
        store.add(item, stamp)
    else:
        store.change(item, how, stamp)
        if isinstance(item, Note) and item.fingerprint != worded_as:
            finding_links.follow(actor, item.id)
    if actor.session and isinstance(item, Note) and _has_new_fact(item, how, worded_as):
        echoes.find_of_note(actor.session.id, item)
    details = {"version": item.version, "trust": item.trust, "checked": checked}
    if isinstance(item, Action):
        details["status"] = item.status
    audit.record(actor, f"{item.type_name}.{how}", item, **details)
    embed_soon(item.company_id)


def _has_new_fact(note: Note, how: Change, worded_as: str | None) -> bool:
    return note.kind != Kind.EPISODIC and (how == Change.CREATED or note.fingerprint != worded_as)


def save_notes(actor: Actor, notes: Sequence[Note], how: Change) -> None:
    """Store the next version of many notes at once, leaving their passages as they are."""
    bulk.change(notes, how, store.Stamp(actor.type, actor.id, actor.name))
    log_notes(actor, notes, how)


def log_notes(actor: Actor, notes: Sequence[Note], how: Change) -> None:
    said = [{"version": note.version, "trust": note.trust, "checked": False} for note in notes]
    audit.record_each(actor, f"note.{how}", list(zip(notes, said, strict=True)))


def marks_changed(company_id: UUID) -> None:
    """Tell every process that words which sessions were given have lost trust, or have gone."""
    Company.objects.filter(id=company_id).update(marks_stamp=uuid4())


def embed_soon(company_id: UUID) -> None:
    if embedders.model_name():
        # The delay lets a run of saves share one job.
        jobs.ensure(JobKind.EMBED, company_id, delay=1)


def link(actor: Actor, kind: LinkKind, source: Record, target: Record) -> Link:
    if kind == LinkKind.CONTRADICTS and isinstance(source, Note) and isinstance(target, Note):
        overlaps.add_correction(source, target)
    return Link.objects.get_or_create(
        kind=kind,
        from_id=source.id,
        to_id=target.id,
        defaults={
            "company": actor.company,
            "from_type": source.type_name,
            "to_type": target.type_name,
            **actor.as_author,
        },
    )[0]


def link_to_parents(actor: Actor, child: Record, parent_ids: Iterable[UUID]) -> None:
    link_all(actor, child.type_name, [(child.id, parent_id) for parent_id in parent_ids])


def as_parents(items: Iterable[Record]) -> list[UUID]:
    """Marks and withdrawals reach a document by its paragraphs, so those are parents too."""
    return [id_ for item in items for id_ in (item.id, *getattr(item, "paragraph_ids", ()))]


def link_all(actor: Actor, child_type: str, pairs: Iterable[tuple[UUID, UUID]]) -> None:
    """Say that each child is derived from its parent. Late marks and withdrawing follow these."""
    if distinct := [(child, parent) for child, parent in set(pairs) if child != parent]:
        sql.rows(
            f"""INSERT INTO memory_link (id, created_at, company_id, kind, from_type, from_id,
                                         to_type, to_id, author_type, author_id, author_name)
                SELECT gen_random_uuid(), %s, %s, 'derived_from', %s, child, type, parent,
                       %s, %s, %s
                FROM unnest(%s::uuid[], %s::uuid[]) AS pair (child, parent),
                     LATERAL (SELECT {_PARENT_TYPE} OFFSET 0) found (type)
                WHERE type IS NOT NULL ON CONFLICT DO NOTHING""",
            [
                timezone.now(),
                actor.company.id,
                child_type,
                str(actor.type),
                actor.id,
                actor.name,
                *map(sql.array_literal, zip(*distinct, strict=True)),
            ],
        )
