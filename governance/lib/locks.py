"""The locks that keep caps, duplicates and trust right when calls arrive together.

Every write to memory, proposals or feedback takes `memory_of` once, before it reads what it will
change. Work that sweeps across owners takes `whole_company` instead. So there is one order, and
no deadlock. Both last until the transaction ends.

Requests and jobs wait for a lock only so long. The error that ends the wait is the database's and
no `Refusal`, as code that passes over a refused item would lose that item to a passing delay.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from uuid import UUID

from psycopg.errors import LockNotAvailable

from memory import sql

WAIT_SECONDS = 10.0

_is_bounded = ContextVar("is_bounded", default=False)


@contextmanager
def bounded() -> Iterator[None]:
    """Give up on a lock after `WAIT_SECONDS`. An operator's command waits as long as it takes."""
    token = _is_bounded.set(True)
    try:
        yield
    finally:
        _is_bounded.reset(token)


def timed_out(error: BaseException | None) -> bool:
    """Say whether the error ended a wait for a lock, so that its transaction changed nothing."""
    return isinstance(error and error.__cause__, LockNotAvailable)


def timeout_setting() -> str:
    return f"{WAIT_SECONDS * 1000:.0f}ms"


def memory_of(company_id: UUID, *agent_ids: UUID | None) -> None:
    """`None` stands for company memory and its queue of proposals."""
    owners = sorted({_number(f"{company_id}/{agent_id}") for agent_id in agent_ids})
    _take(
        "pg_advisory_xact_lock_shared(%s)" + ", pg_advisory_xact_lock(%s)" * len(owners),
        [_number(str(company_id)), *owners],
    )


def whole_company(company_id: UUID) -> None:
    named(str(company_id))


def named(name: str) -> None:
    _take("pg_advisory_xact_lock(%s)", [_number(name)])


def _take(calls: str, numbers: list[int]) -> None:
    """The limit lasts for the transaction, so it covers the rows that it goes on to lock."""
    limit = (
        f"set_config('lock_timeout', '{timeout_setting()}', true), " if _is_bounded.get() else ""
    )
    sql.prepared(f"SELECT {limit}{calls}", numbers)


def _number(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)
