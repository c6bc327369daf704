"""From feedback to a lesson: by a draft that waits for review, or in a person's own words."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit, item_writes, note_writes
from governance.actions.items.notes import Saved, SaveResult
from governance.actions.review import decisions, draft_line, proposals
from governance.errors import Stale
from governance.lib import locks, validation
from governance.models import (
    Drafting,
    Feedback,
    Job,
    Proposal,
    ProposalStatus,
    ProposalType,
    Standing,
    Warned,
)
from governance.rules import feedback_target
from memory.models import Kind, LinkKind, Note, Origin
from memory.scope import Scope
from memory.text.cleaning import lesson_fingerprint
from memory.trust import Trust


def awaiting_draft(job: Job) -> list[Feedback]:
    """Return the job's comments. None is left once it has drafted, so it can safely run twice."""
    rows = Feedback.objects.select_related("agent", "company").order_by("created_at", "id")
    return list(rows.filter(job=job, draft_outcome=Drafting.QUEUED))


@transaction.atomic
def record_draft(
    *,
    actor: Actor,
    job: Job,
    text: str,
    behind: Sequence[Feedback],
    same_as: Note | None,
    near: Sequence[UUID],
    by_model: bool,
) -> bool:
    """Queue the draft for review, or drop it as a repeat, which one with no text is.

    Return False, and record nothing, if a further comment has come that the draft must take in.
    """
    locks.memory_of(actor.company.id, job.agent_id)
    comments = awaiting_draft(job)
    if not comments:
        return True
    if any(comment not in behind for comment in comments):
        return False
    feedback = comments[0]
    if Feedback.objects.filter(id__in=[part.id for part in behind]).count() < len(behind):
        raise Stale("Some of the feedback was erased while the lesson was being drafted.")
    scope = Scope(feedback.company_id, feedback.agent_id, feedback.project_id)
    if feedback.session and feedback.session.withdrawn:
        feedback.draft_outcome = Drafting.NONE
        audit.record(actor, "lesson.dropped", feedback, session_withdrawn=True)
    elif (
        (repeated := same_as or _lesson_with(scope, text)) or not text or _was_drafted(scope, text)
    ):
        feedback.draft_outcome = Drafting.DUPLICATE
        feedback.repeats = repeated or feedback.repeats
        audit.record(actor, "lesson.dropped", feedback, same_as=same_as.id if same_as else None)
    else:
        warnings = [
            *feedback_target.of_origin(feedback),
            *feedback_target.of_authors(behind),
            *feedback_target.of_words(text, (part.text for part in behind)),
        ]
        if not by_model and Warned.REPEATS_FEEDBACK not in warnings:
            warnings.append(Warned.REPEATS_FEEDBACK)
        draft = Proposal(
            company=actor.company,
            agent=feedback.agent,
            project_id=feedback.project_id,
            subject=next((part.subject for part in reversed(behind) if part.subject), ""),
            session_id=feedback.session_id,
            type=ProposalType.LESSON,
            kind=Kind.LESSON,
            text=validation.words(text, "text", validation.LESSON_LENGTH, required=True),
            fingerprint=lesson_fingerprint(text),
            warnings=[warning.value for warning in warnings],
            trust=feedback_target.trust_of_lesson(warnings),
            feedback_ids=[part.id for part in behind],
            drafted_without_model=not by_model,
            near_note_ids=list(near),
            priority=1 if feedback.standing == Standing.AGENT_OR_APP else 0,
            author_type=feedback.author_type,
            author_id=feedback.author_id,
            author_name=feedback.author_name,
        )
        feedback.proposal = proposals.submit(actor, draft)
        feedback.draft_outcome = Drafting.DRAFTED
    Feedback.objects.filter(id__in=[comment.id for comment in comments]).update(
        draft_outcome=feedback.draft_outcome, proposal=feedback.proposal, repeats=feedback.repeats
    )
    return True


@transaction.atomic
def save_as_lesson(
    *,
    actor: Actor,
    feedback_id: UUID,
    text: str,
    checked: bool = False,
    every_project: bool = False,
) -> Saved:
    """Skip the queue, in place of any draft from the same feedback.

    The person answers for their own words, but not for copied ones.
    """
    actor.require(Can.DECIDE_ANY_LESSON)
    rows = Feedback.objects.filter(company=actor.company).select_related("agent", "session")
    feedback = lookups.one(rows, "feedback", id=feedback_id)
    fields = note_writes.cleaned({"text": text, "kind": Kind.LESSON})
    locks.memory_of(actor.company.id, None, feedback.agent_id)
    feedback = lookups.one(rows, "feedback", id=feedback_id)
    note = Note(
        company=actor.company,
        agent=feedback.agent,
        project_id=None if every_project else feedback.project_id,
        origin=Origin.FEEDBACK,
        origin_id=feedback.id,
        trust=Trust.TRUSTED,
        person_approved=True,
        **actor.as_author,
        **fields,
    )
    if checked:
        actor.require_able_to_check()
    if existing := note_writes.rival(note, any_key=True):
        if checked:
            note_writes.check_duplicate(actor, existing, shown=note)
        _end_draft(actor, feedback)
        return Saved(existing, SaveResult.DUPLICATE)
    said = feedback_target.exchange(feedback).values_list("text", flat=True)
    copied = Warned.REPEATS_FEEDBACK in feedback_target.of_words(note.text, said)
    if copied and not checked:
        note.trust = feedback_target.trust_of_lesson(
            [Warned.REPEATS_FEEDBACK, *feedback_target.of_origin(feedback)]
        )
        note.trust_reason = Warned.REPEATS_FEEDBACK.label
    note_writes.add(actor, note, reason="Saved as a lesson from feedback.", checked=checked)
    if feedback.session:
        kind = LinkKind.DERIVED_FROM if copied else LinkKind.TRIGGERED_BY
        item_writes.link(actor, kind, note, feedback.session)
    rows.filter(id=feedback.id).update(lesson=note)
    _end_draft(actor, feedback)
    return Saved(note, SaveResult.CREATED)


def _end_draft(actor: Actor, feedback: Feedback) -> None:
    """Decline or call off this feedback's draft. Comments that shared it get one of their own."""
    shared: list[Feedback] = []
    if (draft := feedback.proposal) and draft.pending:
        reason = "A lesson was written in its place."
        decisions.decline(
            actor=actor, proposal_id=draft.id, seen_version=draft.version, reason=reason
        )
        shared = list(draft.feedback.all())
    elif feedback.draft_outcome in (Drafting.QUEUED, Drafting.DAILY_LIMIT):
        shared = draft_line.call_off(feedback.job) if feedback.job else []
        Feedback.objects.filter(id=feedback.id).update(draft_outcome=Drafting.DUPLICATE)
    others = [one for one in shared if one != feedback and feedback_target.criticises(one)]
    unneeded = [one.id for one in shared if one not in others and not one.proposal_id]
    Feedback.objects.filter(id__in=unneeded).update(draft_outcome=Drafting.DUPLICATE)
    draft_line.enter_again(feedback.agent, others)


def is_known(scope: Scope, text: str) -> bool:
    """Whether the agent has this lesson, or one like it was declined or is waiting here."""
    return _was_drafted(scope, text) or bool(_lesson_with(scope, text))


def _was_drafted(scope: Scope, text: str) -> bool:
    fingerprint = lesson_fingerprint(text)
    drafts = Proposal.objects.filter(
        agent=scope.agent_id, type=ProposalType.LESSON, fingerprint=fingerprint
    )
    elsewhere = ~Q(project=None) & ~Q(project=scope.project_id)
    drafts = drafts.exclude(elsewhere, status=ProposalStatus.PENDING)
    return drafts.exclude(status=ProposalStatus.APPROVED).exists()


def _lesson_with(scope: Scope, text: str) -> Note | None:
    words, lessons = lesson_fingerprint(text), Note.objects.served().filter(kind=Kind.LESSON)
    same = (
        one for one in scope.narrow(lessons).only("text") if lesson_fingerprint(one.text) == words
    )
    return next(same, None)
