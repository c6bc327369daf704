"""Stores verdicts on pairs of notes, and keeps them true of the words that the notes have now."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Q

from memory import sql
from memory.models import Judge, KeptWording, Note, Overlap, Profile, Uncompared
from memory.overlaps import statements
from memory.overlaps.statements import Statement
from memory.overlaps.verdicts import Verdict

# Queues the notes and profiles of the passages named `{}`. A summary states no lasting fact.
QUEUE = """
INSERT INTO memory_uncompared (company_id, agent_id, item_id)
SELECT DISTINCT company_id, agent_id, item_id FROM {}
WHERE item_type IN ('note', 'profile') AND version IS NULL AND kind <> 'episodic'
ON CONFLICT (item_id) DO UPDATE SET id = excluded.id"""
_WORDINGS = """
SELECT o.*, n.fingerprint || coalesce(m.fingerprint, o.rule) AS fingerprints FROM memory_overlap o
JOIN memory_note n ON n.id = o.note_id LEFT JOIN memory_note m ON m.id = o.other_id
WHERE o.id = ANY(%s::uuid[])"""
_SAME_WORDING = """k.note_id = w.note_id AND k.fingerprints = w.fingerprints
    AND coalesce(k.other_id, k.profile_id) = coalesce(w.other_id, w.profile_id)"""


def row(first: Statement, second: Statement) -> Overlap:
    """Return the unsaved row for two notes, or for a note and a rule, in either order."""
    note, other = sorted((first, second), key=lambda one: (one.type != "note", one.id))
    readers = statements.read_together(note.scope, other.scope)
    assert readers is not None
    if other.type == "note":
        return Overlap(note_id=note.id, other_id=other.id, **readers.as_owner)
    return Overlap(note_id=note.id, profile_id=other.id, rule=other.fingerprint, **readers.as_owner)


def add(rows: Collection[Overlap]) -> None:
    """Store verdicts. A pair that has one keeps it, and words that were kept stay kept."""
    Overlap.objects.bulk_create(rows, ignore_conflicts=True)
    if found := [one.id for one in rows if one.verdict != Verdict.NEITHER]:
        sql.rows(
            f"""UPDATE memory_overlap SET kept = true WHERE id IN (
                SELECT w.id FROM ({_WORDINGS}) w, memory_keptwording k WHERE {_SAME_WORDING})""",
            [sql.array_literal(found)],
        )


def add_correction(note: Note, corrected: Note) -> None:
    """Store that two notes disagree, whatever a model has said. A person's choice still stands."""
    if statements.read_together(note.scope, corrected.scope):
        overlap = row(statements.of_note(note), statements.of_note(corrected))
        overlap.verdict, overlap.judge = Verdict.CONFLICT, Judge.LINK
        Overlap.objects.bulk_create(
            [overlap],
            update_conflicts=True,
            update_fields=["verdict", "judge"],
            unique_fields=["note", "other", "profile", "rule"],
        )


def keep(ids: Collection[UUID], *, kept: bool) -> None:
    Overlap.objects.filter(id__in=ids).update(kept=kept)
    columns = "note_id, other_id, profile_id, fingerprints"
    remember = f"INSERT INTO memory_keptwording ({columns}) SELECT {columns} FROM ({_WORDINGS}) w"
    forget = f"DELETE FROM memory_keptwording k USING ({_WORDINGS}) w WHERE {_SAME_WORDING}"
    sql.rows(remember if kept else forget, [sql.array_literal(ids)])


def queue_all(company_id: UUID, agent_id: UUID | None, *, forgetting: Judge | None) -> None:
    """Queue an owner's notes again, and forget the pairs in which one judge found nothing."""
    owner = "agent_id = %s" if agent_id else "agent_id IS NULL"
    theirs = f"""(SELECT * FROM memory_passage p WHERE company_id = %s AND {owner}
                  AND NOT EXISTS (SELECT FROM memory_uncompared WHERE item_id = p.item_id)) p"""
    sql.rows(QUEUE.format(theirs), [company_id, *([agent_id] if agent_id else [])])
    if forgetting:
        judged = Overlap.objects.filter(company=company_id, agent=agent_id, judge=forgetting)
        judged.filter(verdict=Verdict.NEITHER).delete()


def queue(note_ids: Collection[UUID]) -> None:
    theirs = "(SELECT * FROM memory_passage WHERE item_id = ANY(%s::uuid[])) p"
    sql.rows(QUEUE.format(theirs), [sql.array_literal(note_ids)])


def take_off_queue(ids: Collection[int]) -> None:
    Uncompared.objects.filter(id__in=ids).delete()


def forget_if_restated(note: Note) -> None:
    """Drop the verdicts on a note that is about to be saved with other words or readers.

    A correction in other words still corrects, and no judge may be able to tell that it does.
    """
    words = "(fingerprint, key, kind = 'anti_pattern', project_id)"
    sent = "(%(words)s, %(key)s, %(forbids)s, %(project)s)"
    restated = f"(SELECT {words} IS DISTINCT FROM {sent} FROM memory_note WHERE id = %(id)s)"
    still_corrects = """judge = 'link' AND NOT kept AND EXISTS (
        SELECT FROM memory_link l JOIN memory_note n ON n.id = l.from_id
        WHERE n.id = %(id)s AND l.kind = 'contradicts' AND l.to_id IN (o.note_id, o.other_id)
          AND n.project_id IS NOT DISTINCT FROM %(project)s)"""
    theirs = f"(SELECT * FROM memory_passage WHERE item_id = %(id)s AND {restated}) p"
    sql.rows(
        f"""WITH forgotten AS (
                DELETE FROM memory_overlap o
                WHERE (note_id = %(id)s OR other_id = %(id)s) AND {restated}
                  AND NOT ({still_corrects}))
            {QUEUE.format(theirs)}""",
        {
            "id": note.id,
            "words": note.fingerprint,
            "key": note.key,
            "forbids": note.kind == "anti_pattern",
            "project": note.project_id,
        },
    )


def forget_gone_rules(profile: Profile) -> None:
    rules = [rule.fingerprint for rule in statements.of_rules(profile)]
    Overlap.objects.filter(profile=profile).exclude(rule__in=rules).delete()


def erase(ids: Collection[UUID]) -> None:
    of_them = Q(note__among=ids) | Q(other__among=ids) | Q(profile__among=ids)
    Overlap.objects.filter(of_them).delete()
    KeptWording.objects.filter(of_them).delete()
    Uncompared.objects.filter(item_id__among=ids).delete()
