"""A POST that is sent again with the same Idempotency-Key gets its first result."""

import hashlib
import json
from collections.abc import Callable

from django.db import transaction
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.encoders import JSONEncoder

from governance.access.actor import Actor
from governance.errors import Conflict
from governance.lib import encryption, locks
from governance.models import StoredReply


@transaction.atomic
def once(actor: Actor, request: Request, token: str, call: Callable[[], Response]) -> Response:
    """Replay the token's reply, or call and store it in one transaction. A refusal isn't kept."""
    assert actor.key is not None
    token_hash = encryption.digest(token)
    asked = json.dumps(
        [request.get_full_path(), str(actor.session_id), request.data],
        sort_keys=True,
        default=lambda upload: hashlib.sha256(upload).hexdigest(),
    )
    request_hash = hashlib.sha256(asked.encode()).hexdigest()
    locks.named(f"reply/{actor.key.id}/{token_hash}")
    first = StoredReply.objects.filter(key=actor.key, idempotency_hash=token_hash).first()
    if first and not first.body:
        raise Conflict("This request was carried out, and has since been erased.", code="erased")
    if first and first.request_hash != request_hash:
        raise Conflict(
            "This Idempotency-Key was already used for a different request.",
            code="idempotency_key_reused",
        )
    if first:
        headers = {"Idempotent-Replayed": "true"}
        return Response(json.loads(first.body), status=first.status, headers=headers)
    response = call()
    StoredReply.objects.create(
        company=actor.company,
        key=actor.key,
        idempotency_hash=token_hash,
        request_hash=request_hash,
        status=response.status_code,
        body=json.dumps(response.data, cls=JSONEncoder, ensure_ascii=False),
    )
    return response
