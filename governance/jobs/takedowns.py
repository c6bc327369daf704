"""The job that finishes a large withdrawal, erasure or late mark."""

import time

from governance.actions.core import late_mark_steps, takedowns
from governance.actions.oversight import erasing
from governance.actions.oversight.reverters import every
from governance.jobs.runner import STINT_SECONDS, NotYet
from governance.models import Job, Takedown, TakedownKind

_FINISHERS: dict[str, takedowns.Finisher] = {
    TakedownKind.WITHDRAWAL: every.write_versions,
    TakedownKind.ERASURE: erasing.delete_messages,
    TakedownKind.LATE_MARK: late_mark_steps.log_marks,
}


def finish(job: Job) -> None:
    takedown = Takedown.objects.select_related("company").get(job=job)
    until = time.monotonic() + STINT_SECONDS
    while takedowns.advance(takedown, _FINISHERS[takedown.kind]):
        if time.monotonic() > until:
            # So that other companies' jobs have their turn.
            raise NotYet(0)
