"""The chat channels and webhooks that a company's notifications also go to."""

import base64
import secrets
from collections.abc import Collection
from urllib.parse import urlsplit
from uuid import UUID

from django.db import transaction
from django.urls import reverse

from governance.access import company_lookups, lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.company import companies
from governance.actions.core import audit, deliveries
from governance.errors import Invalid
from governance.lib import chat_channels, encryption, validation
from governance.models import Destination, DestinationKind, Job, Topic


@transaction.atomic
def add(*, actor: Actor, kind: str, url: str, topics: Collection[str]) -> tuple[Destination, str]:
    """The destination and, for a webhook, its signing secret, which isn't shown again."""
    actor.require(Can.MANAGE_COMPANY)
    kind = validation.choice(kind, "kind", DestinationKind)
    url, secret = validation.text(url, "url", 2000, required=True), ""
    if kind == DestinationKind.WEBHOOK:
        companies.require_allowed_url(url, "url")
        label = urlsplit(url).netloc
        secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    else:
        try:
            label = chat_channels.service_name(url)
        except chat_channels.ChatFailure as error:
            raise Invalid(str(error), field="url") from error
    actor.require_in_person("send notifications to a new address", "url")
    destination = Destination.objects.create(
        company=actor.company,
        kind=kind,
        label=label,
        encrypted_url=encryption.encrypt(url),
        encrypted_secret=encryption.encrypt(secret),
        topics=[validation.choice(topic, "topics", Topic) for topic in topics],
    )
    audit.record(
        actor, "destination.added", destination, kind=kind, to=_host_or_service(destination)
    )
    return destination, secret


@transaction.atomic
def remove(*, actor: Actor, destination_id: UUID) -> None:
    destination = lookups.one(company_lookups.destinations(actor), "destination", id=destination_id)
    where = _host_or_service(destination)
    audit.record(actor, "destination.removed", destination, kind=destination.kind, to=where)
    Job.objects.filter(id__in=destination.deliveries.values("job")).delete()
    destination.delete()


@transaction.atomic
def send_test(*, actor: Actor, destination_id: UUID) -> None:
    destination = lookups.one(company_lookups.destinations(actor), "destination", id=destination_id)
    path = f"{reverse('admin:index')}?company={actor.company.slug}"
    item = {"topic": "test", "title": f"A test from {actor.name}", "path": path, "id": None}
    deliveries.queue(actor.company, destination=destination, items=[item])
    audit.record(actor, "destination.tested", destination, to=_host_or_service(destination))


def _host_or_service(destination: Destination) -> str:
    """Return its label without any password that the address held."""
    return destination.label.rpartition("@")[2]
