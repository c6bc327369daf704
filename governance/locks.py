"""The locks that keep caps, duplicates and trust right when calls arrive together.

Every write to memory, proposals or feedback takes `memory_of` once, before it reads what it will
change. Work that sweeps across owners takes `whole_company` instead. So there is one order, and
no deadlock. Both last until the transaction ends.
"""

import hashlib
from uuid import UUID

from memory import sql


def memory_of(company_id: UUID, *agent_ids: UUID | None) -> None:
    """`None` stands for company memory and its queue of proposals."""
    owners = sorted({_number(f"{company_id}/{agent_id}") for agent_id in agent_ids})
    sql.rows(
        "SELECT pg_advisory_xact_lock_shared(%s)" + ", pg_advisory_xact_lock(%s)" * len(owners),
        [_number(str(company_id)), *owners],
    )


def whole_company(company_id: UUID) -> None:
    named(str(company_id))


def named(name: str) -> None:
    sql.rows("SELECT pg_advisory_xact_lock(%s)", [_number(name)])


def _number(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)
