"""Tells a preview how many conversations would lose the agent's replies from contexts."""

from collections.abc import Collection, Mapping
from uuid import UUID

from governance.access.actor import Actor
from governance.access.roles import Can
from memory.store import replies


def count(actor: Actor, ids: Collection[UUID], only: Mapping[UUID, range]) -> int:
    actor.require(Can.WITHDRAW, Can.ERASE, Can.MANAGE_AGENTS)
    return replies.count_affected(actor.company.id, ids, only)
