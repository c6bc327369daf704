import multiprocessing
from typing import Any

from django.db import connection
from django_q.management.commands import qcluster


class Command(qcluster.Command):
    """django-q2's `qcluster`, holding the embedded database open for its workers."""

    def handle(self, *args: Any, **options: Any) -> None:
        connection.ensure_connection()
        # Forked workers must not share a connection.
        connection.close()
        super().handle(*args, **options)
        # That returns as soon as the cluster has started, and exiting would let the database go.
        for child in multiprocessing.active_children():
            child.join()
