"""The people, keys, notices and jobs that an actor may see, as `lookups` gives other rows."""

from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery

from governance.access.actor import Actor
from governance.access.roles import Can
from governance.models import (
    ApiKey,
    AuditEvent,
    Destination,
    Job,
    Membership,
    Notification,
)
from governance.models.job import STUCK


def memberships(actor: Actor) -> QuerySet[Membership]:
    actor.require(Can.MANAGE_COMPANY, Can.MANAGE_AGENTS)
    return Membership.objects.filter(company=actor.company).select_related("user")


def keys(actor: Actor) -> QuerySet[ApiKey]:
    """Return the keys that the actor may see, each with who issued it, from the audit log."""
    issued = AuditEvent.objects.filter(target_id=OuterRef("id"), action="key.issued")
    rows: QuerySet[ApiKey] = ApiKey.objects.filter(company=actor.company).annotate(
        issuer_id=Subquery(issued.values("actor_id")),
        issuer_name=Subquery(issued.values("actor_name")),
    )
    rows = rows.select_related("agent", "user", "use")
    if actor.can(Can.MANAGE_COMPANY):
        return rows
    visible = Q(user=actor.id)
    if actor.can(Can.MANAGE_AGENTS):
        visible |= Q(agent__isnull=False)
    return rows.filter(visible)


def keys_issued_by(actor: Actor, user_id: UUID) -> list[ApiKey]:
    """Return the working keys of agents and apps whose secrets this person was shown."""
    theirs = keys(actor).filter(Q(issuer_id=user_id), user=None).order_by("created_at")
    return [key for key in theirs if key.usable]


def destinations(actor: Actor) -> QuerySet[Destination]:
    actor.require(Can.MANAGE_COMPANY)
    return Destination.objects.filter(company=actor.company)


def notifications(actor: Actor) -> QuerySet[Notification]:
    return Notification.objects.filter(
        company=actor.company, membership=actor.membership, in_app=True
    )


def was_told_of(actor: Actor, target_id: UUID) -> bool:
    """Say whether this person was ever notified of the thing, in the app or by email."""
    told = Notification.objects.filter(company=actor.company, membership=actor.membership)
    return actor.membership is not None and told.filter(target_id=target_id).exists()


def stuck_jobs(actor: Actor) -> QuerySet[Job]:
    return jobs(actor).filter(state__in=STUCK)


def jobs(actor: Actor) -> QuerySet[Job]:
    rows = Job.objects.filter(company=actor.company).select_related("agent")
    if actor.can(Can.MANAGE_AGENTS):
        return rows
    if actor.can(Can.DECIDE_MANAGED_LESSONS):
        return rows.filter(agent__manager=actor.id)
    return rows.none()
