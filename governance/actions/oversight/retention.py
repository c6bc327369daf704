"""Deletes what is kept only for a time. It runs every hour, and is safe to run twice."""

from datetime import timedelta
from functools import partial
from uuid import UUID

from django.contrib.sessions.models import Session as SignIn
from django.db import transaction
from django.utils import timezone

from governance import jobs
from governance.access.actor import Actor
from governance.actions.company import chat_messages
from governance.actions.core import audit
from governance.lib import locks
from governance.models import (
    Delivery,
    Import,
    Invitation,
    Job,
    JobState,
    KeptAnswer,
    Notification,
    Proposal,
    Settlement,
    Signal,
    StoredReply,
)
from governance.models.imports import UNCONFIRMED
from memory.models import Company, Message, Receipt
from memory.store import messages, replies

KEPT = timedelta(days=90)
REPLIES_KEPT = timedelta(days=1)
PREVIEWS_KEPT = timedelta(days=7)
MESSAGES_AT_ONCE = 5000


def clean_up(only: UUID | None = None) -> None:
    sweep = jobs.Sweep(clean_up, only)
    for company in Company.objects.all():
        sweep.do(company.id, partial(_clean_up_company, company))
    SignIn.objects.filter(expire_date__lt=timezone.now()).delete()


def _clean_up_company(company: Company) -> None:
    _clean_up(Actor.system(company))
    chat_messages.clean_up(company)
    while company.transcript_days and _delete_some_messages(Actor.system(company)):
        pass


@transaction.atomic
def _clean_up(actor: Actor) -> None:
    now, company = timezone.now(), actor.company
    locks.memory_of(company.id, None)
    old = {"company": company, "created_at__lt": now - KEPT}
    expired = {
        "proposals": Proposal.objects.filter(company=company, decided_at__lt=now - KEPT),
        "settlements": Settlement.objects.filter(**old),
        "receipts": Receipt.objects.filter(**old),
        "notifications": Notification.objects.filter(**old),
        "deliveries": Delivery.objects.filter(**old),
        "jobs": Job.objects.filter(**old, state=JobState.DONE),
        "invitations": Invitation.objects.filter(company=company, expires_at__lt=now - KEPT),
        "signals": Signal.objects.filter(company=company, settled_at__lt=now - KEPT),
        "previews": Import.objects.filter(
            company=company, created_at__lt=now - PREVIEWS_KEPT, status__in=UNCONFIRMED
        ),
        "replies": StoredReply.objects.filter(company=company, created_at__lt=now - REPLIES_KEPT),
        "answers": KeptAnswer.objects.filter(company=company, created_at__lt=now - KeptAnswer.KEPT),
    }
    replies.keep_readings(company.id, now - KEPT)
    deleted = {name: count for name, rows in expired.items() if (count := rows.delete()[0])}
    if deleted.keys() - {"replies", "answers"}:
        audit.record(actor, "company.cleaned_up", company, **deleted)


@transaction.atomic
def _delete_some_messages(actor: Actor) -> bool:
    """By when they were stored. The words that extracts and drafts cited go with them."""
    company = actor.company
    oldest_kept = timezone.now() - timedelta(days=company.transcript_days or 0)
    old = Message.objects.filter(company=company, created_at__lt=oldest_kept)
    if not (ids := list(old.values_list("id", flat=True)[:MESSAGES_AT_ONCE])):
        return False
    locks.whole_company(company.id)
    Proposal.objects.filter(company=company, message_id__in=ids).update(quote="", message_id=None)
    deleted = messages.delete(Message.objects.filter(id__in=ids))
    audit.record(actor, "company.cleaned_up", company, messages=deleted)
    return True
