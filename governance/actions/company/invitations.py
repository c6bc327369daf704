"""Joining a company by a link. There is no open sign-up."""

import secrets
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from governance.access import company_lookups, lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.company import people
from governance.actions.core import audit, deliveries
from governance.errors import Conflict, Forbidden
from governance.lib import encryption, validation
from governance.models import Channel, Invitation, Membership, Role
from memory.models import User

VALID_FOR = timedelta(days=7)


@transaction.atomic
def invite(*, actor: Actor, email: str, role: str) -> tuple[Invitation, str]:
    """The invitation and its link. Inviting someone again ends their earlier link."""
    actor.require(Can.MANAGE_COMPANY)
    email, role = validation.email(email), validation.choice(role, "role", Role)
    if company_lookups.memberships(actor).filter(user__email=email).exists():
        raise Conflict(f"{email} is already in this company.", field="email", code="duplicate")
    actor.require_confirmed()
    token = secrets.token_urlsafe(32)
    invitation, _ = Invitation.objects.update_or_create(
        company=actor.company,
        email=email,
        defaults={
            "role": role,
            "invited_by": actor.membership,
            "token_hash": encryption.digest(token),
            "expires_at": timezone.now() + VALID_FOR,
        },
    )
    audit.record(actor, "person.invited", invitation, role=role)
    link = settings.MINUTEBOOK_URL + reverse("invitation", args=[token])
    invitation.deliveries.filter(sent_at=None).delete()
    if settings.EMAIL_HOST:
        deliveries.queue(
            actor.company, invitation=invitation, encrypted_link=encryption.encrypt(link)
        )
    return invitation, link


@transaction.atomic
def cancel(*, actor: Actor, invitation_id: UUID) -> None:
    actor.require(Can.MANAGE_COMPANY)
    invitation = lookups.one(actor.company.invitations.all(), "invitation", id=invitation_id)
    audit.record(actor, "person.invitation_cancelled", invitation)
    invitation.delete()


def find(token: str) -> Invitation:
    valid = Invitation.objects.filter(expires_at__gt=timezone.now()).select_related("company")
    return lookups.one(valid, "invitation", token_hash=encryption.digest(token))


@transaction.atomic
def accept(*, token: str, signed_in: User | None, name: str = "", password: str = "") -> Membership:
    """The inviter sees the link too, so it never opens or alters an account that exists."""
    invitation = find(token)
    account = people.account_of(invitation.email)
    if account and account != signed_in:
        raise Forbidden(f"Sign in as {invitation.email} to accept this invitation.")
    return people.add(
        actor=Actor.system(invitation.company, Channel.INVITATION),
        email=invitation.email,
        role=invitation.role,
        name=name,
        password=password,
    )
