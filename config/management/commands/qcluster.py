import os
from typing import Any

from django.db import connection
from django_q.cluster import Cluster
from django_q.management.commands import qcluster

from config import database
from config.errors import SetupError
from config.signals import StopRequest


class Command(qcluster.Command):
    """django-q2's own command returns at once, which would let the embedded database stop."""

    help = "Runs background jobs. When told to stop, it first finishes those it has taken."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, run_once: bool, cluster_name: str | None, **options: Any) -> None:
        if cluster_name:
            os.environ["Q_CLUSTER_NAME"] = cluster_name
        connection.ensure_connection()
        # Forked workers must not share a connection.
        connection.close()
        cluster = Cluster()
        stop = StopRequest()
        cluster.start()
        try:
            while not (stop or run_once):
                cluster.sentinel.join(timeout=0.5)
                if not (stop or cluster.sentinel.is_alive()):
                    raise SetupError("The job cluster stopped unexpectedly.")
                database.keep_running()
        finally:
            cluster.stop()
