"""What one cluster's workers are doing, and whose job may go next.

It is kept in memory that they share, as the limits are on this cluster's workers and not on the
install's. Callers hold the cluster's lock in the database, which a killed worker can't keep.
"""

import ctypes
import os
from collections.abc import Collection, Iterable
from multiprocessing.sharedctypes import RawArray
from typing import NamedTuple
from uuid import UUID, uuid4

TURNS_REMEMBERED = 256


class Want(NamedTuple):
    company_id: UUID
    needs_model: bool


class _Seat(ctypes.Structure):
    _fields_ = (
        ("worker", ctypes.c_int64),
        ("company", ctypes.c_uint64),
        ("needs_model", ctypes.c_bool),
    )


class Seats:
    """One for each worker. Make them before forking.

    A company runs up to `share` jobs that need a model, and as many that don't. The last seat goes
    neither to a company that has all the others, nor to a model when models have all the others.
    """

    def __init__(self, kinds: Collection[str], *, share: int, spare: int) -> None:
        self.kinds, self.share, self.size = kinds, share, share + spare
        self.lock_name = f"seats/{uuid4()}"
        self._seats = RawArray(_Seat, self.size)
        # Companies, by their latest turn first.
        self._served = RawArray(ctypes.c_uint64, TURNS_REMEMBERED)

    def in_order(self, wants: Iterable[Want]) -> list[Want]:
        """Return those that may run now: the company with fewest running, then longest unserved."""
        taken = [(seat.company, seat.needs_model) for seat in self._seats if seat.worker]
        companies = [company for company, _ in taken]
        models_are_full = sum(needs_model for _, needs_model in taken) >= self.size - 1
        recency = {company: TURNS_REMEMBERED - at for at, company in enumerate(self._served)}

        def may_run(want: Want) -> bool:
            company = _number(want.company_id)
            return (
                taken.count((company, want.needs_model)) < self.share
                and companies.count(company) < self.size - 1
                and not (want.needs_model and models_are_full)
            )

        def place(want: Want) -> tuple[int, int]:
            company = _number(want.company_id)
            return companies.count(company), recency.get(company, 0)

        return sorted(filter(may_run, wants), key=place)

    def take(self, want: Want) -> None:
        company = _number(want.company_id)
        seat = next(seat for seat in self._seats if not seat.worker)
        seat.company, seat.needs_model, seat.worker = company, want.needs_model, os.getpid()
        others = [other for other in self._served if other != company]
        for at, served in enumerate([company, *others][:TURNS_REMEMBERED]):
            self._served[at] = served

    def vacate(self, worker: int) -> None:
        """Free the seat of the process with this id. It needs no lock."""
        for seat in self._seats:
            if seat.worker == worker:
                seat.worker = 0


# Those of the cluster that this process belongs to.
current: Seats | None = None


def _number(company_id: UUID) -> int:
    return company_id.int % 2**64
