"""Removes words from every table, for privacy requests. It can't be undone."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from governance import jobs
from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit, item_writes, takedowns
from governance.actions.oversight import erasing_intake, erasing_words
from governance.errors import Invalid
from governance.lib import locks, validation
from governance.models import (
    AuditFinding,
    BatchItem,
    Conclusion,
    Distilling,
    Erased,
    Feedback,
    Job,
    JobKind,
    JobState,
    KeptAnswer,
    Notification,
    ProfileDrafting,
    Proposal,
    Reflected,
    Reflection,
    RuleDismissal,
    SessionPass,
    Signal,
    SourceAudit,
    Takedown,
    TakedownKind,
)
from governance.rules.erasure import ledger, plans
from governance.rules.erasure.changes import Changes, of_import_line
from governance.rules.erasure.plans import Erasable, Erasure
from governance.rules.lineage import Family
from memory import item_types, sql
from memory.models import Company, Document, Episode, Message, Paragraph
from memory.models.base import SUBJECT_LENGTH
from memory.store import erasing as store
from memory.store import messages, replies
from memory.versions import all_versions

MOST_TERMS = 20
_TERM_LENGTH = 200
# Each kind of job that asks a model, with the table that points at it.
_ASKING_A_MODEL: dict[str, Any] = {
    JobKind.DRAFT_LESSON: Feedback,
    JobKind.EXTRACTION: SessionPass,
    JobKind.SESSION_LESSONS: SessionPass,
    JobKind.REFLECT: Reflection,
    JobKind.DISTIL: Distilling,
    JobKind.AUDIT: SourceAudit,
    JobKind.DRAFT_PROFILE: ProfileDrafting,
}


# Picks among a plan's related items. It is asked under the lock, of the plan that is carried out.
Choice = Callable[[Erasure], Collection[UUID]]


class Result(NamedTuple):
    # How many rows of each type went, as the audit log names them.
    counts: dict[str, int]
    # How many lost words and stayed, and how many offers weren't taken.
    edited: int = 0
    left: int = 0
    # For a large erasure: the job's work of deleting its messages, which nobody can read any more.
    takedown: Takedown | None = None

    @property
    def erased(self) -> int:
        return sum(self.counts.values())


def preview(*, actor: Actor, root: Erasable) -> Erasure:
    actor.require(Can.ERASE)
    return plans.of_item(root)


def preview_subject(*, actor: Actor, subject: str, terms: Sequence[str] = ()) -> Erasure:
    """`terms` are more words that stand for them, such as a name or an address."""
    actor.require(Can.ERASE)
    subject = validation.text(subject, "subject", SUBJECT_LENGTH, required=True)
    terms = [validation.text(term, "term", _TERM_LENGTH, required=True) for term in terms]
    if len(terms) > MOST_TERMS:
        raise Invalid(f"Give at most {MOST_TERMS} terms.", field="term")
    if any(len(term.encode()) < 3 for term in terms):
        raise Invalid(
            "A term needs three letters or more, or it would match all over.", field="term"
        )
    return plans.of_subject(actor.company, subject, terms)


@transaction.atomic
def erase(*, actor: Actor, root: Erasable, also: Collection[UUID] | Choice = ()) -> Result:
    """`also` picks among the related items of the preview."""
    _begin(actor)
    lookups.one(type(root).objects.filter(company=actor.company), root.type_name, id=root.id)
    result = _erase(actor, plans.of_item(root), also, withholds_replies=True)
    audit.record(actor, f"{root.type_name}.erased", root, **result.counts)
    return result


@transaction.atomic
def erase_subject(
    *,
    actor: Actor,
    subject: str,
    terms: Sequence[str] = (),
    also: Collection[UUID] | Choice | None = None,
) -> Result:
    """With no choice given, the preview's suggestions stand."""
    _begin(actor)
    plan = preview_subject(actor=actor, subject=subject, terms=terms)
    also = plan.suggested if also is None else also
    result = Result({}) if plan.is_empty else _erase(actor, plan, also)
    # The log can't be erased, so it doesn't say who the subject was.
    audit.record(actor, "subject.erased", actor.company, **result.counts)
    return result


@transaction.atomic
def erase_again(entry: Erased) -> None:
    """Do what an entry from the ledger says, on a database that is older than it."""
    actor = Actor.system(entry.company)
    locks.whole_company(actor.company.id)
    done = _clear_around(actor.company, Changes.from_json(entry.changes))
    store.erase(done.doomed)
    entry.save(force_insert=True)
    audit.record(actor, "company.erased_again", actor.company, **done.counts)


def delete_messages(actor: Actor, _: UUID | None, item_type: str, ids: Collection[UUID]) -> None:
    """Delete some of the messages that a large erasure has left with no session."""
    messages.delete(Message.objects.filter(id__among=ids))
    item_writes.marks_changed(actor.company.id)


def _begin(actor: Actor) -> None:
    actor.require(Can.ERASE)
    actor.require_confirmed()
    locks.whole_company(actor.company.id)


def _erase(
    actor: Actor,
    plan: Erasure,
    choice: Collection[UUID] | Choice,
    *,
    withholds_replies: bool = False,
) -> Result:
    company, also = actor.company, set(choice(plan) if callable(choice) else choice)
    done = _clear_around(company, replace(plan.changes(also), withholds_replies=withholds_replies))
    takedown = _delete(actor, done.doomed)
    # All that went, as a backup may have a proposal and not yet the note that it became.
    entry = Erased.objects.create(company=company, changes=done.as_json())
    # Before the commit, so that no erasure can be missing from it.
    ledger.keep_in_home(entry)
    edited = sum(one.item.id in also and bool(one.cuts) for one in plan.related)
    left = sum(one.item.id not in also for one in plan.related)
    return Result(done.counts, edited + len(plan.waiting), left, takedown)


def _delete(actor: Actor, doomed: Family) -> Takedown | None:
    """Delete the items. A great many messages are put out of reach, and left to a job."""
    is_large = takedowns.is_large(TakedownKind.ERASURE, len(doomed["message"]))
    store.erase(doomed, leaving_messages=is_large)
    said = {"message": doomed["message"]}
    return takedowns.queue(actor, TakedownKind.ERASURE, None, said) if is_large else None


def _clear_around(company: Company, changes: Changes) -> Changes:
    """Do all but delete the items from memory. Return the changes with all that they take along."""
    doomed: Family = defaultdict(set, {name: set(ids) for name, ids in changes.doomed.items()})
    paragraphs = Paragraph.objects.filter(id__in=doomed["paragraph"])
    rewritten = set(paragraphs.values_list("document", flat=True)) - doomed["document"]
    their_episodes = Episode.objects.filter(action__in=doomed["action"])
    doomed["episode"] |= set(their_episodes.values_list("id", flat=True))
    others = Paragraph.objects.filter(document__in=rewritten).exclude(id__in=doomed["paragraph"])
    emptied = Document.objects.filter(id__in=rewritten).exclude(id__in=others.values("document"))
    doomed["document"] |= set(emptied.values_list("id", flat=True))
    theirs = Proposal.objects.filter(plans.proposals_that_go_with(doomed))
    doomed["proposal"] |= set(theirs.values_list("id", flat=True))
    doomed["proposal"] |= _patches(doomed["paragraph"], rewritten)
    doomed["signal"] |= set(
        Signal.objects.filter(source__in=doomed["source"]).values_list("id", flat=True)
    )
    targets = doomed["feedback"] | doomed["session"] | doomed["source"]
    their_jobs = Job.objects.filter(target_id__in=targets)
    everything = {*their_jobs.values_list("id", flat=True)}.union(*doomed.values())

    edited = erasing_words.make_cuts(changes.cuts)
    erasing_intake.forget_links(company, doomed["source"])
    lines = erasing_intake.forget_imported(company, everything, changes.cuts)
    _forget_reasons(doomed["session"])
    item_writes.marks_changed(company.id)
    _forget_replies(company.id, everything | rewritten | edited)
    if changes.withholds_replies:
        replies.withhold(company.id, everything, {}, None)
    KeptAnswer.objects.filter(company=company).delete()
    # Verdicts go by the fingerprints of words, so all are made afresh.
    Proposal.objects.filter(company=company).exclude(verdicts={}).update(
        verdicts={}, compared=False
    )
    _delete_what_points_at(doomed, everything)
    their_jobs.delete()
    _restart_model_calls(company)
    item_writes.embed_soon(company.id)
    return Changes(doomed, [*changes.cuts, *map(of_import_line, lines)], changes.withholds_replies)


def _delete_what_points_at(doomed: Family, everything: set[UUID]) -> None:
    Notification.objects.filter(target_id__among=everything).delete()
    BatchItem.objects.filter(item_id__among=everything).delete()
    Feedback.objects.filter(id__in=doomed["feedback"]).delete()
    Feedback.objects.filter(lesson__among=doomed["note"]).update(lesson=None)
    Feedback.objects.filter(repeats__among=doomed["note"]).update(repeats=None)
    Feedback.objects.filter(task__in=doomed["task"]).update(task=None)
    Proposal.objects.filter(id__in=doomed["proposal"]).delete()
    Signal.objects.filter(id__in=doomed["signal"]).delete()
    AuditFinding.objects.filter(
        Q(note__among=doomed["note"]) | Q(id__in=doomed["auditfinding"])
    ).delete()
    RuleDismissal.objects.filter(note__among=doomed["note"]).delete()
    _forget_reflections(doomed)


def _patches(paragraphs: set[UUID], documents: set[UUID]) -> set[UUID]:
    """Return the patches that wrote or would change these paragraphs, if only a piece of one."""
    found = set()
    for row in Paragraph.objects.filter(id__in=paragraphs, document__in=documents):
        patches = Proposal.objects.filter(document=row.document_id)
        for id_, wrote, old, new in patches.values_list(
            "id", "document_version", "replaces", "text"
        ):
            if wrote == row.version or (old and old in row.text) or row.text in old + new:
                found.add(id_)
    return found


def _forget_reflections(doomed: Family) -> None:
    """Where a note goes with one of its episodes, the others are new to reflection again."""
    conclusions = Conclusion.objects.filter(note_id__among=doomed["note"])
    shared = conclusions.filter(episode_ids__overlap=list(doomed["episode"]))
    Reflected.objects.filter(
        episode__in=doomed["episode"].union(*shared.values_list("episode_ids", flat=True))
    ).delete()
    conclusions.delete()


def _forget_reasons(sessions: set[UUID]) -> None:
    """What a session said about changing an item is its words, though the item stays."""
    for of in item_types.KEPT.values():
        for rows in (of.model.objects.all(), all_versions(of.model)):
            rows.filter(session_id__in=sessions).update(change_reason="")


def _restart_model_calls(company: Company) -> None:
    """A model at work may have been shown the words. A job that is replaced saves nothing."""
    running = Job.objects.filter(company=company, kind__in=_ASKING_A_MODEL, state=JobState.RUNNING)
    for job in running:
        fresh = jobs.enqueue(
            JobKind(job.kind), company.id, target_id=job.target_id, agent_id=job.agent_id
        )
        _ASKING_A_MODEL[job.kind].objects.filter(job=job).update(job=fresh)
        job.delete()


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
