"""Deletes what is kept only for a time. It runs every hour, and is safe to run twice."""

from datetime import timedelta

from django.contrib.sessions.models import Session as SignIn
from django.db import transaction
from django.utils import timezone

from governance import audit, locks
from governance.access.actor import Actor
from governance.models import (
    Delivery,
    Invitation,
    Job,
    JobState,
    Notification,
    Proposal,
    StoredReply,
)
from memory.models import Company, Receipt

KEPT = timedelta(days=90)
REPLIES_KEPT = timedelta(days=1)


def clean_up() -> None:
    for company in Company.objects.all():
        _clean_up(Actor.system(company))
    SignIn.objects.filter(expire_date__lt=timezone.now()).delete()


@transaction.atomic
def _clean_up(actor: Actor) -> None:
    now, company = timezone.now(), actor.company
    locks.memory_of(company.id, None)
    old = {"company": company, "created_at__lt": now - KEPT}
    expired = {
        "proposals": Proposal.objects.filter(company=company, decided_at__lt=now - KEPT),
        "receipts": Receipt.objects.filter(**old),
        "notifications": Notification.objects.filter(**old),
        "deliveries": Delivery.objects.filter(**old),
        "jobs": Job.objects.filter(**old, state=JobState.DONE),
        "invitations": Invitation.objects.filter(company=company, expires_at__lt=now - KEPT),
        "replies": StoredReply.objects.filter(company=company, created_at__lt=now - REPLIES_KEPT),
    }
    deleted = {name: count for name, rows in expired.items() if (count := rows.delete()[0])}
    if deleted.keys() - {"replies"}:
        audit.record(actor, "company.cleaned_up", company, **deleted)
