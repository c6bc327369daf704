"""Scheduled work that goes through every company, and isn't held up by any one of them."""

import logging
from collections.abc import Callable
from uuid import UUID

from django.db import OperationalError

from governance.jobs import queue
from governance.lib import locks

logger = logging.getLogger(__name__)

AGAIN_AFTER_SECONDS = 60


class Sweep:
    """One run of `scheduled`, for every company or `only` one."""

    def __init__(self, scheduled: Callable[[UUID], None], only: UUID | None) -> None:
        self._scheduled, self._only = scheduled, only
        self._busy: set[UUID] = set()

    def do(self, company_id: UUID, step: Callable[[], object]) -> None:
        """Take the step. If the company is busy, leave all its steps to a run of its own, soon."""
        if company_id in self._busy or self._only not in (None, company_id):
            return
        try:
            with locks.bounded():
                step()
        except OperationalError as error:
            if not locks.timed_out(error):
                raise
            logger.warning("A company was busy, so its scheduled work will run again shortly")
            queue.run_later(self._scheduled, company_id, AGAIN_AFTER_SECONDS)
            self._busy.add(company_id)
