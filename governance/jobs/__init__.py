"""Background work. Actions enqueue a kind and ids, and `ingestion` registers the handlers."""

from governance.jobs.queue import enqueue, ensure, install_schedules, last_monday, requeue

__all__ = ["enqueue", "ensure", "install_schedules", "last_monday", "requeue"]
