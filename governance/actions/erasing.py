"""Removes words from every table, for privacy requests. It can't be undone."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from governance import audit, erasure, locks, validation
from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.erasure import Erasure
from governance.models import BatchItem, Feedback, Job, Notification, Proposal
from memory import sql
from memory.models import OutsideReport, Session
from memory.models.base import SUBJECT_LENGTH
from memory.store import erasing as store


def preview_note(*, actor: Actor, note_id: UUID) -> Erasure:
    actor.require(Can.ERASE)
    return erasure.of_note(lookups.note(actor, note_id))


def preview_subject(*, actor: Actor, subject: str) -> Erasure:
    actor.require(Can.ERASE)
    subject = validation.text(subject, "subject", SUBJECT_LENGTH, required=True)
    return erasure.of_subject(actor.company, subject)


@transaction.atomic
def erase_note(*, actor: Actor, note_id: UUID, also: Collection[UUID] = ()) -> None:
    """`also` picks among the related items of the preview."""
    _begin(actor)
    note = lookups.note(actor, note_id)
    counts = _erase(actor, preview_note(actor=actor, note_id=note_id), also)
    audit.record(actor, "note.erased", note, **counts)


@transaction.atomic
def erase_subject(*, actor: Actor, subject: str, also: Collection[UUID] | None = None) -> None:
    """With no choice given, the preview's suggestions stand."""
    _begin(actor)
    plan = preview_subject(actor=actor, subject=subject)
    if also is None:
        also = [related.item.id for related in plan.related if related.suggested]
    # The log can't be erased, so it doesn't say who the subject was.
    audit.record(actor, "subject.erased", actor.company, **_erase(actor, plan, also))


def _begin(actor: Actor) -> None:
    actor.require(Can.ERASE)
    actor.require_confirmed()
    locks.whole_company(actor.company.id)


def _erase(actor: Actor, plan: Erasure, also: Collection[UUID]) -> dict[str, int]:
    company, doomed = actor.company, plan.with_chosen(also)
    notes, sessions, feedback = doomed["note"], doomed["session"], doomed["feedback"]
    proposals = Proposal.objects.filter(
        Q(id__in=doomed["proposal"])
        | Q(note__in=notes)
        | Q(target__in=notes)
        | Q(repeated_note_ids__overlap=list(notes))
        | Q(feedback_ids__overlap=list(feedback))
        | erasure.quoting(plan.quotes, "text", "tags"),
        company=company,
    )
    doomed["proposal"] = set(proposals.values_list("id", flat=True))
    jobs = Job.objects.filter(target_id__in=feedback)
    everything = {*jobs.values_list("id", flat=True)}.union(*doomed.values())

    described = Session.objects.filter(erasure.quoting(plan.quotes, "work"), company=company)
    described.update(work="")
    reports = OutsideReport.objects.filter(company=company)
    reports.filter(erasure.quoting(plan.quotes, "description")).update(description="")
    declined = Proposal.objects.filter(company=company)
    declined.filter(erasure.quoting(plan.quotes, "decline_reason")).update(decline_reason="")
    _forget_replies(company.id, everything)
    Notification.objects.filter(target_id__in=everything).delete()
    BatchItem.objects.filter(item_id__in=everything).delete()
    Feedback.objects.filter(id__in=feedback).delete()
    Feedback.objects.filter(lesson__in=notes).update(lesson=None)
    jobs.delete()
    Proposal.objects.filter(id__in=doomed["proposal"]).delete()
    store.erase(notes=notes, sessions=sessions)
    return {f"{name}_count": len(ids) for name, ids in doomed.items() if ids}


def _forget_replies(company_id: UUID, ids: Collection[UUID]) -> None:
    """The row stays, emptied. Were it gone, a late retry would save the words again."""
    any_id = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    sql.rows(
        """UPDATE governance_storedreply SET body = '', request_hash = ''
            WHERE company_id = %s AND EXISTS (
                SELECT FROM regexp_matches(body, %s, 'g') mentioned
                WHERE mentioned[1] = ANY(%s::text[]))""",
        [company_id, any_id, sql.array_literal(ids)],
    )
