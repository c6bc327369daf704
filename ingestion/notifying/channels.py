"""Each way out. A function returns a line for the delivery log, or raises `Failed`."""

import base64
import hmac
import json
from typing import Any

import httpx2
from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.utils import timezone

from governance.jobs.runner import Failed
from governance.lib import chat_channels, encryption, network_errors, outbound
from governance.models import Delivery, Destination, Invitation

MOST_LISTED = 20
# Chat services cut long messages.
MOST_LISTED_IN_CHAT = 5


def email(delivery: Delivery, address: str) -> str:
    context = _listing(delivery, MOST_LISTED) | {"is_email": True}
    body = render_to_string("emails/notifications.txt", context)
    return _mail(f"[{delivery.company}] {_headline(delivery)}", body, address)


def email_invitation(delivery: Delivery, invitation: Invitation) -> str:
    context = {"invitation": invitation, "link": encryption.decrypt(delivery.encrypted_link)}
    body = render_to_string("emails/invitation.txt", context)
    return _mail(f"You are invited to {delivery.company} on Minutebook", body, invitation.email)


def to_chat(delivery: Delivery, destination: Destination) -> str:
    body = render_to_string("emails/notifications.txt", _listing(delivery, MOST_LISTED_IN_CHAT))
    try:
        chat_channels.post(
            encryption.decrypt(destination.encrypted_url),
            title=chat_channels.without_mentions(_headline(delivery)),
            body=chat_channels.without_mentions(body.strip()),
        )
    except chat_channels.ChatFailure as error:
        raise Failed(str(error), retry=True) from error
    return f"{destination.label} took the message."


def to_webhook(delivery: Delivery, destination: Destination) -> str:
    """Signed as the Standard Webhooks specification says, so that its libraries can verify it."""
    items = [
        {key: item[key] for key in ("topic", "title", "id")}
        | {"url": settings.MINUTEBOOK_URL + item["path"]}
        for item in delivery.items
    ]
    body = json.dumps(
        {
            "type": "notifications",
            "timestamp": delivery.created_at.isoformat(),
            "data": {"company": delivery.company.slug, "items": items},
        }
    )
    sent_at = str(int(timezone.now().timestamp()))
    secret = base64.b64decode(
        encryption.decrypt(destination.encrypted_secret).removeprefix("whsec_")
    )
    signature = hmac.digest(secret, f"{delivery.id}.{sent_at}.{body}".encode(), "sha256")
    headers = {
        "content-type": "application/json",
        "webhook-id": str(delivery.id),
        "webhook-timestamp": sent_at,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    url = encryption.decrypt(destination.encrypted_url)
    try:
        with outbound.client(timeout=15, max_bytes=1_000_000) as client:
            answer = client.post(url, content=body, headers=headers, follow_redirects=False)
    except httpx2.HTTPError as error:
        cause = network_errors.cause_of(error)
        raise Failed(f"{destination.label} couldn't be reached: {cause}.", retry=True) from error
    outcome = f"{destination.label} answered {answer.status_code}."
    if not answer.is_success:
        raise Failed(outcome, retry=True)
    return outcome


def _headline(delivery: Delivery) -> str:
    items = delivery.items
    return str(items[0]["title"]) if len(items) == 1 else f"{len(items)} things are waiting"


def _listing(delivery: Delivery, most: int) -> dict[str, Any]:
    return {
        "company": delivery.company,
        "items": delivery.items[:most],
        "more": max(0, len(delivery.items) - most),
        "site": settings.MINUTEBOOK_URL,
    }


def _mail(subject: str, body: str, address: str) -> str:
    try:
        send_mail(subject, body, None, [address])
    except OSError as error:
        cause = network_errors.cause_of(error)
        raise Failed(f"The mail server didn't take the message: {cause}.", retry=True) from error
    return "The mail server took the message."
