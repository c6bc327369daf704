"""Removes words from every table, for privacy requests. It can't be undone."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from governance import audit, erasure, jobs, locks, validation
from governance.access import lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions import erasing_intake, recording
from governance.erasure import Erasable, Erasure
from governance.lineage import Family
from governance.models import (
    AuditFinding,
    BatchItem,
    Conclusion,
    Distilling,
    Feedback,
    Job,
    JobKind,
    JobState,
    Notification,
    ProfileDrafting,
    Proposal,
    Reflected,
    Reflection,
    RuleDismissal,
    SessionPass,
    Signal,
    SourceAudit,
)
from governance.paths import without_date
from governance.quoting import quoting, without
from memory import sql
from memory.models import (
    Company,
    Document,
    Episode,
    Message,
    Note,
    OutsideReport,
    Paragraph,
    Profile,
    Session,
    Task,
)
from memory.models.base import SUBJECT_LENGTH
from memory.store import erasing as store
from memory.store import messages
from memory.versions import all_versions

_OF_A_MESSAGE = ("content", "speaker", "tool", "metadata")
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


def preview(*, actor: Actor, root: Erasable) -> Erasure:
    actor.require(Can.ERASE)
    return erasure.of_item(root)


def preview_subject(*, actor: Actor, subject: str) -> Erasure:
    actor.require(Can.ERASE)
    subject = validation.text(subject, "subject", SUBJECT_LENGTH, required=True)
    return erasure.of_subject(actor.company, subject)


@transaction.atomic
def erase(*, actor: Actor, root: Erasable, also: Collection[UUID] = ()) -> None:
    """`also` picks among the related items of the preview."""
    _begin(actor)
    lookups.one(type(root).objects.filter(company=actor.company), root.type_name, id=root.id)
    counts = _erase(actor, erasure.of_item(root), also)
    audit.record(actor, f"{root.type_name}.erased", root, **counts)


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
    company = actor.company
    doomed: Family = defaultdict(set, {name: set(ids) for name, ids in plan.certain.items()})
    # Patches and replies hold whole documents, and so the paragraphs that are cut out of them.
    cut_out, rewritten = set(), set()
    for item in plan.chosen(also):
        if isinstance(item, Profile) and plan.quotes:
            _scrub_profile(item, plan.quotes)
            rewritten.add(item.id)
            continue
        doomed[item.type_name].add(item.id)
        if isinstance(item, Paragraph):
            cut_out.add(without_date(item.text))
            rewritten.add(item.document_id)
    their_episodes = Episode.objects.filter(action__in=doomed["action"])
    doomed["episode"] |= set(their_episodes.values_list("id", flat=True))
    others = Paragraph.objects.filter(document__in=rewritten).exclude(id__in=doomed["paragraph"])
    emptied = Document.objects.filter(id__in=rewritten).exclude(id__in=others.values("document"))
    doomed["document"] |= set(emptied.values_list("id", flat=True))
    doomed["proposal"] = _proposals(company, doomed, plan.quotes | cut_out)
    doomed["proposal"] |= _patches(doomed["paragraph"], rewritten)
    doomed["signal"] |= set(
        Signal.objects.filter(source__in=doomed["source"]).values_list("id", flat=True)
    )
    targets = doomed["feedback"] | doomed["session"] | doomed["source"]
    their_jobs = Job.objects.filter(target_id__in=targets)
    everything = {*their_jobs.values_list("id", flat=True)}.union(*doomed.values())

    erasing_intake.scrub_sources(company, doomed, plan.quotes)
    erasing_intake.forget_imported(company, everything, plan)
    _scrub_quotes(company, plan.quotes)
    _forget_reasons(doomed["session"])
    recording.marks_changed(company.id)
    _forget_replies(company.id, everything | rewritten)
    Notification.objects.filter(target_id__in=everything).delete()
    BatchItem.objects.filter(item_id__in=everything).delete()
    Feedback.objects.filter(id__in=doomed["feedback"]).delete()
    Feedback.objects.filter(lesson__in=doomed["note"]).update(lesson=None)
    Feedback.objects.filter(task__in=doomed["task"]).update(task=None)
    their_jobs.delete()
    _restart_model_calls(company)
    Proposal.objects.filter(id__in=doomed["proposal"]).delete()
    Signal.objects.filter(id__in=doomed["signal"]).delete()
    AuditFinding.objects.filter(note__in=doomed["note"]).delete()
    RuleDismissal.objects.filter(note__in=doomed["note"]).delete()
    _forget_reflections(doomed)
    store.erase(doomed)
    recording.embed_soon(company.id)
    return {f"{name}_count": len(ids) for name, ids in doomed.items() if ids}


def _proposals(company: Company, doomed: Family, quotes: set[str]) -> set[UUID]:
    repeatable = [
        id_
        for name in ("note", "paragraph", "task", "session", "source", "action", "episode")
        for id_ in doomed[name]
    ]
    found = Proposal.objects.filter(
        Q(id__in=doomed["proposal"])
        | Q(note__in=doomed["note"])
        | Q(target__in=doomed["note"])
        | Q(document__in=doomed["document"])
        | Q(source__in=doomed["source"])
        | Q(task__in=doomed["task"])
        | Q(handed_over__in=doomed["task"])
        | Q(repeated_ids__overlap=repeatable)
        | Q(feedback_ids__overlap=list(doomed["feedback"]))
        | quoting(quotes, "text", "tags", "replaces", "done_when"),
        company=company,
    )
    return set(found.values_list("id", flat=True))


def _patches(paragraphs: set[UUID], documents: set[UUID]) -> set[UUID]:
    """Those that wrote or would change these paragraphs. They may hold only a piece of one."""
    found = set()
    for row in Paragraph.objects.filter(id__in=paragraphs, document__in=documents):
        patches = Proposal.objects.filter(document=row.document_id)
        for id_, wrote, old in patches.values_list("id", "document_version", "replaces"):
            if wrote == row.version or (old and old in row.text):
                found.add(id_)
    return found


def _forget_reflections(doomed: Family) -> None:
    """Where a note goes with one of its episodes, the others are new to reflection again."""
    conclusions = Conclusion.objects.filter(note_id__in=doomed["note"])
    shared = conclusions.filter(episode_ids__overlap=list(doomed["episode"]))
    Reflected.objects.filter(
        episode__in=doomed["episode"].union(*shared.values_list("episode_ids", flat=True))
    ).delete()
    conclusions.delete()


def _forget_reasons(sessions: set[UUID]) -> None:
    """What a session said about changing an item is its words, though the item stays."""
    for model in (Note, Document, Task):
        for rows in (model._default_manager.all(), all_versions(model)):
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


def _scrub_quotes(company: Company, quotes: set[str]) -> None:
    """These rows aren't memory in themselves, so they lose the words and stay."""
    for rows, column in (
        (Session.objects.all(), "work"),
        (OutsideReport.objects.all(), "description"),
        (Proposal.objects.all(), "decline_reason"),
        (Proposal.objects.all(), "quote"),
        (Signal.objects.all(), "description"),
        (Paragraph.objects.all(), "quote"),
        (Document.objects.all(), "change_reason"),
        (all_versions(Document), "change_reason"),
    ):
        rows.filter(quoting(quotes, column), company=company).update(**{column: ""})
    for message in Message.objects.filter(quoting(quotes, *_OF_A_MESSAGE), company=company):
        for name in _OF_A_MESSAGE:
            setattr(message, name, without(quotes, getattr(message, name)))
        messages.rewrite(message)


def _scrub_profile(profile: Profile, quotes: set[str]) -> None:
    for fields in profile.history.values("version", "change_reason", *Profile.WORDED):
        version = fields.pop("version")
        store.overwrite(profile, version, {n: without(quotes, v) for n, v in fields.items()})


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
