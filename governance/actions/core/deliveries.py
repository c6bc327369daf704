"""Messages on their way out: one for each burst and recipient, each with a job of its own."""

from collections import defaultdict
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Max, Min
from django.utils import timezone

from governance import jobs
from governance.access.actor import Actor
from governance.models import Delivery, JobKind, Notification
from memory.models import Company

# A burst ends after this much quiet, or is cut off after the longer time.
QUIET = timedelta(seconds=5)
LONGEST_BURST = timedelta(seconds=60)


def queue(company: Company, **fields: Any) -> Delivery:
    delivery = Delivery(company=company, **fields)
    delivery.job = jobs.enqueue(JobKind.DELIVER, company.id, target_id=delivery.id)
    delivery.save(force_insert=True)
    return delivery


def seconds_until_burst_ends(company_id: UUID) -> float:
    times = Notification.objects.filter(company_id=company_id, to_send=True).aggregate(
        first=Min("created_at"), last=Max("created_at")
    )
    if times["first"] is None:
        return 0
    ends = min(times["last"] + QUIET, times["first"] + LONGEST_BURST)
    return float(max(0, (ends - timezone.now()).total_seconds()))


@transaction.atomic
def gather(*, actor: Actor) -> None:
    """Turn all that is unsent into one message for each recipient."""
    unsent = Notification.objects.filter(company=actor.company, to_send=True)
    taken = list(unsent.select_for_update(skip_locked=True).order_by("created_at"))
    bursts = defaultdict(list)
    for row in taken:
        item = {"topic": row.topic, "title": row.title, "path": row.path, "id": str(row.target_id)}
        bursts[row.membership_id, row.destination_id].append(item)
    for (membership_id, destination_id), items in bursts.items():
        queue(
            actor.company, membership_id=membership_id, destination_id=destination_id, items=items
        )
    unsent.filter(id__in=[row.id for row in taken]).update(to_send=False)


def record_attempt(delivery: Delivery, outcome: str, *, sent: bool) -> None:
    now = timezone.now()
    attempts = [*delivery.attempts, {"at": now.isoformat(), "outcome": outcome}]
    done = {"sent_at": now, "encrypted_link": ""} if sent else {}
    Delivery.objects.filter(id=delivery.id).update(attempts=attempts, **done)
