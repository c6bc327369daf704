"""Telling people that something waits for them."""

from collections.abc import Collection, Iterable
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from governance import jobs
from governance.access import company_lookups, roles
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit
from governance.actions.core.deliveries import QUIET
from governance.errors import Forbidden
from governance.models import (
    Destination,
    Job,
    JobKind,
    Membership,
    Notification,
    Proposal,
    ProposalStatus,
    ProposalType,
    Settlement,
    Signal,
    Topic,
)
from governance.models.job import STUCK
from memory.models import Action, ActionStatus, Agent, Company, Note, Overlap, Urgency


def proposal_waits(proposal: Proposal) -> None:
    path = reverse("admin:review", args=[proposal.id])
    if proposal.is_lesson:
        title = _lesson_title(proposal)
        people = _lesson_reviewers(proposal.company, proposal.agent)
        _notify(proposal.company, people, Topic.PROPOSED_LESSONS, title, path, proposal.id)
        return
    if proposal.source_id:
        # A source may give hundreds, so only one that finds none of its fellows waiting says so.
        waiting = Proposal.objects.filter(source=proposal.source_id, status=ProposalStatus.PENDING)
        if waiting.exclude(id=proposal.id).exists():
            return
        title = f"Facts from a source for {proposal.agent or 'the company'} are waiting for review"
    elif proposal.is_task:
        title = f"{proposal.author_name} proposed a task for {proposal.assignee}"
    elif proposal.type == ProposalType.CHANGE:
        changed = "document" if proposal.is_patch else "note"
        title = f"{proposal.author_name} proposed a change to a {changed}"
    else:
        title = f"{proposal.author_name} proposed a company note"
    people = _those_who(proposal.company, Can.EDIT_COMPANY_MEMORY)
    _notify(proposal.company, people, Topic.PROPOSED_MEMORY, title, path, proposal.id)


def signal_raised(signal: Signal) -> None:
    title = f"{signal.get_kind_display()} in {signal.project}"
    people = _those_who(signal.company, Can.EDIT_COMPANY_MEMORY)
    path = reverse("admin:attention")
    _notify(signal.company, people, Topic.NEEDS_ATTENTION, title, path, signal.id)


def action_waits(action: Action) -> None:
    _tell_deciders(action, Topic.RECOMMENDED_ACTIONS, _action_title(action))


def action_is_stale(action: Action) -> None:
    days = (timezone.now() - action.created_at).days
    title = f"An action by {action.agent} has waited {days} days for a decision"
    urgent = action.urgency == Urgency.URGENT
    _tell_deciders(action, Topic.NEEDS_ATTENTION, f"Overdue: {title}" if urgent else title)


def _tell_deciders(action: Action, topic: Topic, title: str) -> None:
    people = _lesson_reviewers(action.company, action.agent)
    path = reverse("admin:action", args=[action.id])
    _notify(action.company, people, topic, title, path, action.id)


def job_stuck(job: Job) -> None:
    if job.agent:
        people = _lesson_reviewers(job.company, job.agent)
    else:
        people = _those_who(job.company, Can.MANAGE_COMPANY)
    # Sending word of a failed message would fail the same way, and so on for ever.
    send = job.kind not in (JobKind.DELIVER, JobKind.GATHER_NOTIFICATIONS)
    path = reverse("admin:attention")
    _notify(job.company, people, Topic.NEEDS_ATTENTION, _job_title(job), path, job.id, send=send)


def trusted_note_fell(note: Note) -> None:
    title = f"A trusted note for {note.agent or 'every agent'} has lost its trust"
    people, path = (
        _lesson_reviewers(note.company, note.agent),
        reverse("admin:note", args=[note.id]),
    )
    _notify(note.company, people, Topic.NEEDS_ATTENTION, title, path, note.id)


def instructions_conflict(overlap: Overlap) -> None:
    title = f"Two instructions for {overlap.agent or 'every agent'} disagree"
    people, path = _lesson_reviewers(overlap.company, overlap.agent), reverse("admin:attention")
    _notify(overlap.company, people, Topic.NEEDS_ATTENTION, title, path, overlap.id)


def settlement_waits(settlement: Settlement, needs: Can) -> None:
    """Tell those who may make it, unless an earlier one is still unread."""
    title = f"{settlement.author_name} proposed which of some overlapping notes to keep"
    if not Notification.objects.filter(
        company=settlement.company, title=title, read=False
    ).exists():
        people, path = _those_who(settlement.company, needs), reverse("admin:tidy_up")
        _notify(settlement.company, people, Topic.PROPOSED_MEMORY, title, path, settlement.id)


def follow_manager(agent: Agent) -> None:
    """Tell whoever now reviews for the agent of all that waits, and stop counting it for others."""
    lessons = Proposal.objects.filter(
        agent=agent, type=ProposalType.LESSON, status=ProposalStatus.PENDING
    )
    actions = Action.objects.filter(agent=agent, status=ActionStatus.PENDING, withdrawn=False)
    stuck = Job.objects.filter(company=agent.company, agent=agent, state__in=STUCK)
    waiting: dict[UUID, tuple[Topic, str, str]] = {}
    for lesson in lessons.select_related("agent"):
        path = reverse("admin:review", args=[lesson.id])
        waiting[lesson.id] = (Topic.PROPOSED_LESSONS, _lesson_title(lesson), path)
    for action in actions.select_related("agent"):
        path = reverse("admin:action", args=[action.id])
        waiting[action.id] = (Topic.RECOMMENDED_ACTIONS, _action_title(action), path)
    for job in stuck.select_related("agent"):
        waiting[job.id] = (Topic.NEEDS_ATTENTION, _job_title(job), reverse("admin:attention"))

    people = _lesson_reviewers(agent.company, agent)
    sent = Notification.objects.filter(target_id__in=waiting, membership__isnull=False)
    sent.exclude(membership__in=people).update(read=True, to_send=False)
    told = set(sent.filter(read=False).values_list("membership", "target_id"))
    for target_id, (topic, title, path) in waiting.items():
        untold = [person for person in people if (person.id, target_id) not in told]
        _notify(agent.company, untold, topic, title, path, target_id, to_destinations=False)


def _lesson_title(draft: Proposal) -> str:
    source = f"feedback from {draft.author_name}" if draft.feedback_ids else "a session"
    return f"A lesson for {draft.agent} is waiting for review ({source})"


def _action_title(action: Action) -> str:
    return f"{action.agent} recommended an action ({action.priority} priority)"


def _job_title(job: Job) -> str:
    whose = f" for {job.agent}" if job.agent else ""
    return f"{job.get_kind_display()}{whose} didn't finish"


def settle(*target_ids: UUID) -> None:
    """Somebody has dealt with it, so it no longer counts as unread for anyone."""
    Notification.objects.filter(target_id__in=target_ids).update(read=True)


def mark_all_read(*, actor: Actor) -> None:
    company_lookups.notifications(actor).filter(read=False).update(read=True)


@transaction.atomic
def choose(*, actor: Actor, in_app: Collection[str], by_email: Collection[str]) -> None:
    if not actor.membership:
        raise Forbidden("Only people get notifications.")
    actor.membership.muted_in_app = [topic for topic in Topic.values if topic not in in_app]
    actor.membership.muted_by_email = [topic for topic in Topic.values if topic not in by_email]
    actor.membership.save(update_fields=["muted_in_app", "muted_by_email"])
    audit.record(actor, "person.notifications_changed", actor.membership)


def _those_who(company: Company, can: Can) -> list[Membership]:
    return list(Membership.objects.filter(company=company, role__in=roles.roles_that(can)))


def _lesson_reviewers(company: Company, agent: Agent | None) -> list[Membership]:
    deciders = _those_who(company, Can.DECIDE_MANAGED_LESSONS)
    manager = [person for person in deciders if agent and person.user_id == agent.manager_id]
    return manager or _those_who(company, Can.DECIDE_ANY_LESSON)


def _notify(
    company: Company,
    people: Iterable[Membership],
    topic: Topic,
    title: str,
    path: str,
    target_id: UUID,
    *,
    send: bool = True,
    to_destinations: bool = True,
) -> None:
    by_email = send and bool(settings.EMAIL_HOST)
    path = f"{path}?company={company.slug}"
    said = {
        "company": company,
        "topic": topic,
        "title": title,
        "path": path,
        "target_id": target_id,
    }
    rows = [
        Notification(
            membership=person,
            in_app=topic not in person.muted_in_app,
            to_send=by_email and topic not in person.muted_by_email,
            **said,
        )
        for person in people
    ]
    if send and to_destinations:
        rows += [
            Notification(destination=destination, in_app=False, to_send=True, **said)
            for destination in Destination.objects.filter(company=company, topics__contains=[topic])
        ]
    Notification.objects.bulk_create(rows)
    if any(row.to_send for row in rows):
        jobs.ensure(JobKind.GATHER_NOTIFICATIONS, company.id, delay=QUIET.total_seconds())
