import secrets
from collections.abc import Collection
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from governance.access import company_lookups, lookups
from governance.access.actor import Actor
from governance.access.roles import Can
from governance.actions.core import audit
from governance.errors import Forbidden, Invalid
from governance.lib import encryption, validation
from governance.models import ApiKey, KeyScope
from memory.models import ActorType, Agent, User

DEFAULT_SCOPES = (KeyScope.READ.value, KeyScope.WRITE.value)


@transaction.atomic
def issue(
    *,
    actor: Actor,
    holder: Agent | User | str,
    scopes: Collection[str] = DEFAULT_SCOPES,
    label: str = "",
    expires_at: datetime | None = None,
) -> tuple[ApiKey, str]:
    """A key for an agent, a person or the app with this name. Its secret is never seen again."""
    for scope in scopes:
        validation.choice(scope, "scopes", KeyScope)
    key = ApiKey(
        company=actor.company,
        scopes=[scope for scope in KeyScope.values if scope in scopes],
        label=validation.name(label, "label", required=False),
        expires_at=expires_at,
    )
    if isinstance(holder, User):
        actor.require(Can.READ)
        if holder.id != actor.id and actor.type != ActorType.SYSTEM:
            raise Forbidden("A person's key acts in their name, so only they can issue it.")
        key.user = holder
    elif isinstance(holder, Agent):
        actor.require(Can.MANAGE_AGENTS)
        key.agent = holder
    else:
        actor.require(Can.MANAGE_COMPANY)
        key.app = validation.name(holder, "app")
        key.scopes = [scope for scope in key.scopes if scope != KeyScope.READ]
    if not key.user and set(key.scopes) - set(DEFAULT_SCOPES):
        raise Invalid("Only a person's key can decide or erase.", field="scopes")
    if not key.scopes:
        raise Invalid("A key needs a scope. An app's key can only write.", field="scopes")
    if not key.usable:
        raise Invalid("That expiry has already passed.", field="expires_at")
    actor.require_confirmed()
    key.prefix = f"mb_{secrets.token_hex(6)}"
    secret = f"{key.prefix}_{secrets.token_urlsafe(32)}"
    key.secret_hash = encryption.digest(secret)
    key.save(force_insert=True)
    audit.record(actor, "key.issued", key, prefix=key.prefix, scopes=key.scopes)
    return key, secret


@transaction.atomic
def revoke(*, actor: Actor, key_id: UUID) -> ApiKey:
    actor.require(Can.READ)
    key = lookups.one(company_lookups.keys(actor), "key", id=key_id)
    if not key.revoked_at:
        key.revoked_at = timezone.now()
        key.save(update_fields=["revoked_at"])
        audit.record(actor, "key.revoked", key, prefix=key.prefix)
    return key
