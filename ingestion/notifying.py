"""Sends notifications out, a burst at a time."""

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string

from governance.access.actor import Actor
from governance.actions import notifications
from governance.jobs.runner import Failed, NotYet
from governance.models import Delivery, Job

MOST_LISTED = 20


def gather(job: Job) -> None:
    if wait := notifications.seconds_until_burst_ends(job.company_id):
        raise NotYet(wait)
    notifications.gather(actor=Actor.system(job.company))


def deliver(job: Job) -> None:
    delivery = Delivery.objects.filter(job=job, sent_at=None).first()
    if delivery is None:
        return
    items = delivery.items
    headline = items[0]["title"] if len(items) == 1 else f"{len(items)} things are waiting for you"
    body = render_to_string(
        "emails/notifications.txt",
        {
            "company": job.company,
            "items": items[:MOST_LISTED],
            "more": max(0, len(items) - MOST_LISTED),
            "site": settings.MINUTEBOOK_URL,
        },
    )
    try:
        send_mail(f"[{job.company}] {headline}", body, None, [delivery.membership.user.email])
    except OSError as error:
        raise Failed(f"The mail server didn't take the message: {error}", retry=True) from error
    notifications.record_sent(delivery)
