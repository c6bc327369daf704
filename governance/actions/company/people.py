"""Who belongs to a company, and in which role."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from allauth.mfa.models import Authenticator
from django.contrib.auth import password_validation
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from governance.access import company_lookups, lookups, roles
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.company import keys
from governance.actions.core import audit, notifications
from governance.errors import Conflict, Forbidden, Invalid
from governance.lib import locks, validation
from governance.models import ApiKey, Channel, Invitation, Membership, Role
from memory.models import Agent, User


@dataclass(frozen=True)
class Losses:
    """What rests on a person's role, and ends if they lose it."""

    invitations: list[Invitation]
    # With no manager, an agent's lessons go to all admins and managers rather than to nobody.
    agents: list[Agent]


def account_of(email: str) -> User | None:
    """An account that has left its last company counts as gone, and can be started afresh."""
    return User.objects.filter(email=email, is_active=True).first()


@transaction.atomic
def add(
    *, actor: Actor, email: str, role: str, password: str | None = "", name: str = ""
) -> Membership:
    """A person who already has an account, in any company, keeps its name and password.

    With `password` None, a new account gets in only by single sign-on.
    """
    actor.require(Can.MANAGE_COMPANY)
    actor.require_confirmed()
    email, role = validation.email(email), validation.choice(role, "role", Role)
    locks.named(f"account/{email}")
    user = account_of(email) or _new_user(email, name, password)
    membership, is_new = Membership.objects.get_or_create(
        company=actor.company, user=user, defaults={"role": role}
    )
    if not is_new:
        raise Conflict(f"{email} is already in this company.", field="email", code="duplicate")
    invited = Invitation.objects.filter(company=actor.company, email=email)
    invitation_id = invited.values_list("id", flat=True).first()
    invited.delete()
    audit.record(actor, "person.added", user, role=role, invitation=invitation_id)
    return membership


def losses(actor: Actor, membership: Membership, role: str | None) -> Losses:
    """Return what giving the person this role would end. With no role, they are leaving."""
    rights = roles.OF_ROLE[role] if role else frozenset()
    invited = Invitation.objects.filter(invited_by=membership).order_by("email")
    managed = lookups.agents(actor).filter(manager=membership.user).order_by("name")
    return Losses(
        invitations=[] if Can.MANAGE_COMPANY in rights else list(invited),
        agents=[] if Can.DECIDE_MANAGED_LESSONS in rights else list(managed),
    )


@transaction.atomic
def change_role(*, actor: Actor, membership_id: UUID, role: str) -> Membership:
    role = validation.choice(role, "role", Role)
    membership = _take(actor, membership_id, staying_admin=role == Role.ADMIN)
    before, membership.role = membership.role, role
    membership.save(update_fields=["role"])
    ended = _end(losses(actor, membership, role))
    audit.record(actor, "person.role_changed", membership.user, before=before, role=role, **ended)
    return membership


@transaction.atomic
def remove(*, actor: Actor, membership_id: UUID, revoke: Collection[UUID] = ()) -> list[ApiKey]:
    """Remove a person, and return the keys that they issued for others and that still work.

    Their own keys, sign-ins and open invitations end with them. Of the keys that they issued,
    only those in `revoke` do, as an agent may be running on one. What they wrote keeps their name.
    """
    membership = _take(actor, membership_id, staying_admin=False)
    ended = _end(losses(actor, membership, None))
    for key in company_lookups.keys_issued_by(actor, membership.user_id):
        if key.id in revoke:
            keys.revoke(actor=actor, key_id=key.id)
    their_keys = ApiKey.objects.filter(company=actor.company, user=membership.user)
    revoked = their_keys.filter(revoked_at=None).update(revoked_at=timezone.now())
    audit.record(actor, "person.removed", membership.user, keys_revoked=revoked, **ended)
    membership.delete()
    locks.named(f"account/{membership.user.email}")
    user = User.objects.get(id=membership.user_id)
    user.sign_ins_ended += 1
    if not user.memberships.exists():
        user.is_active = False
        user.set_unusable_password()
        Authenticator.objects.filter(user=user).delete()
    user.save()
    return company_lookups.keys_issued_by(actor, user.id)


@transaction.atomic
def remove_second_factor(*, email: str) -> None:
    """For the operator alone: a company's admin would reach into the person's other companies."""
    user = lookups.one(User.objects.all(), "person", email=validation.email(email))
    if not Authenticator.objects.filter(user=user).delete()[0]:
        raise Conflict(f"{user.email} has no second factor.")
    for membership in user.memberships.select_related("company"):
        operator = Actor.system(membership.company, Channel.COMMAND)
        audit.record(operator, "person.second_factor_removed", user)


@transaction.atomic
def record_account_event(*, user: User, action: str) -> None:
    """An account spans companies, so each of them logs what happens to it."""
    for membership in user.memberships.select_related("company"):
        audit.record(Actor.in_browser(membership, confirmed=False), action, user)


def _take(actor: Actor, membership_id: UUID, *, staying_admin: bool) -> Membership:
    actor.require(Can.MANAGE_COMPANY)
    locks.named(f"people/{actor.company.id}")
    everyone = company_lookups.memberships(actor)
    if actor.membership and not everyone.filter(id=actor.membership.id, role=Role.ADMIN).exists():
        raise Forbidden("You are no longer an admin.")
    membership = lookups.one(everyone, "person", id=membership_id)
    if not staying_admin and membership.role == Role.ADMIN:
        other_admins = everyone.filter(role=Role.ADMIN).exclude(id=membership.id)
        if not other_admins.exists():
            raise Conflict(
                f"{membership.user} is the only admin. Make someone else an admin first.",
                code="last_admin",
            )
    actor.require_confirmed()
    return membership


def _end(lost: Losses) -> dict[str, int]:
    """End them, and return the counts for the audit log."""
    Invitation.objects.filter(id__in=[one.id for one in lost.invitations]).delete()
    Agent.objects.filter(id__in=[one.id for one in lost.agents]).update(manager=None)
    for agent in lost.agents:
        agent.manager = None
        notifications.follow_manager(agent)
    return {"invitations_ended": len(lost.invitations), "agents_released": len(lost.agents)}


def _new_user(email: str, name: str, password: str | None) -> User:
    user = User.objects.filter(email=email).first() or User(email=email)
    user.name, user.is_active = validation.name(name, required=False), True
    try:
        if password is not None:
            password_validation.validate_password(password, user)
    except ValidationError as error:
        raise Invalid(" ".join(error.messages), field="password") from error
    user.set_password(password)
    user.save()
    return user
