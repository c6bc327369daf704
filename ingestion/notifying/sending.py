"""The jobs that send notifications out, a burst at a time."""

from governance.access.actor import Actor
from governance.actions.core import deliveries
from governance.jobs.runner import Failed, NotYet
from governance.lib.encryption import Undecryptable
from governance.lib.outbound import AddressRefused
from governance.models import Delivery, DestinationKind, Job
from ingestion.notifying import channels


def gather(job: Job) -> None:
    if wait := deliveries.seconds_until_burst_ends(job.company_id):
        raise NotYet(wait)
    deliveries.gather(actor=Actor.system(job.company))


def deliver(job: Job) -> None:
    delivery = Delivery.objects.filter(job=job, sent_at=None).first()
    if delivery is None:
        return
    try:
        outcome = _send(delivery)
    except (Failed, AddressRefused, Undecryptable) as error:
        deliveries.record_attempt(delivery, str(error), sent=False)
        raise Failed(str(error), retry=isinstance(error, Failed) and error.retry) from error
    deliveries.record_attempt(delivery, outcome, sent=True)


def _send(delivery: Delivery) -> str:
    if delivery.invitation:
        return channels.email_invitation(delivery, delivery.invitation)
    if delivery.membership:
        return channels.email(delivery, delivery.membership.user.email)
    assert delivery.destination is not None
    if delivery.destination.kind == DestinationKind.CHAT:
        return channels.to_chat(delivery, delivery.destination)
    return channels.to_webhook(delivery, delivery.destination)
