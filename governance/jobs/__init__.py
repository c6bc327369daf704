"""Background work. Actions enqueue a kind and ids, and `ingestion` registers the handlers."""

from governance.jobs.queue import enqueue, ensure, install_schedules, last_monday, requeue
from governance.jobs.sweeping import Sweep

__all__ = ["Sweep", "enqueue", "ensure", "install_schedules", "last_monday", "requeue"]
