"""From a presented key to an actor."""

import hmac
from dataclasses import replace
from uuid import UUID

from django.conf import settings
from django.utils import timezone

from governance.access.actor import Actor
from governance.errors import Invalid, NotFound, Refusal
from governance.lib import encryption, tracing
from governance.models import ApiKey, Membership
from memory import sql
from memory.models import Session

PREFIX_LENGTH = 15
_SESSION_COLUMNS = [field.attname for field in Session._meta.concrete_fields]
_SESSION = (
    f"SELECT {', '.join(_SESSION_COLUMNS)} FROM memory_session WHERE id = %s AND agent_id = %s"
)


class NoValidKey(Refusal):
    status = 401
    code = "unauthenticated"


class TooFast(Refusal):
    status = 429
    code = "too_fast"

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.retry_after = 60 - timezone.now().second


def secret_in(authorization: str) -> str:
    scheme, _, secret = authorization.partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise NoValidKey("Send a key, as “Authorization: Bearer KEY”.")
    return secret.strip()


def actor_for(secret: str, session_id: str | None = None) -> Actor:
    key = find(secret)
    tracing.add(company=key.company.slug, key=key.prefix)
    membership = None
    if key.user_id:
        active = Membership.objects.filter(company=key.company, user__is_active=True)
        membership = active.filter(user_id=key.user_id).first()
        if membership is None:
            raise NoValidKey("This key's owner is no longer in the company.")
    _count_request(key)
    actor = Actor.with_key(key, membership)
    return in_session(actor, session_id) if session_id else actor


def find(secret: str) -> ApiKey:
    keys = ApiKey.objects.select_related("company", "agent", "user")
    well_formed = secret.isascii() and secret.isprintable()
    for key in keys.filter(prefix=secret[:PREFIX_LENGTH]) if well_formed else ():
        if hmac.compare_digest(key.secret_hash, encryption.digest(secret)):
            if not key.usable:
                raise NoValidKey(f"This key has {'been revoked' if key.revoked_at else 'expired'}.")
            return key
    raise NoValidKey("This isn't a key that this server issued.")


def _count_request(key: ApiKey) -> None:
    [(requests,)] = sql.rows(
        """INSERT INTO governance_keyuse AS used (key_id, minute, requests) VALUES (%s, %s, 1)
           ON CONFLICT (key_id) DO UPDATE SET
               requests = CASE WHEN used.minute < excluded.minute THEN 1 ELSE used.requests + 1 END,
               minute = greatest(used.minute, excluded.minute)
           RETURNING requests""",
        [key.id, timezone.now().replace(second=0, microsecond=0)],
    )
    limit = settings.MINUTEBOOK_REQUESTS_PER_MINUTE
    if requests > limit:
        raise TooFast(f"The limit is {limit:,} requests a minute for each key.")


def in_session(actor: Actor, session_id: str, field: str = "Minutebook-Session") -> Actor:
    if not actor.agent:
        raise Invalid("Only an agent's key names a session.", field=field)
    try:
        parsed = UUID(session_id)
    except ValueError as error:
        raise Invalid("A session's id is a UUID.", field=field) from error
    for row in sql.rows(_SESSION, [parsed, actor.agent.id]):
        return replace(actor, session=Session.from_db("default", _SESSION_COLUMNS, row))
    raise NotFound("session", field=field)
