import os
from multiprocessing.connection import wait
from typing import Any

from django.db import connection
from django_q.brokers.orm import ORM
from django_q.cluster import Cluster
from django_q.conf import Conf
from django_q.management.commands import qcluster

from config import database, schema
from config.errors import SetupError
from config.signals import StopRequest
from governance import jobs
from governance.jobs.queue import SLOW_QUEUE


class Command(qcluster.Command):
    """django-q2's own command returns at once, which would let the embedded database stop."""

    help = "Runs background jobs. When told to stop, it first finishes those it has taken."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, run_once: bool, cluster_name: str | None, **options: Any) -> None:
        if cluster_name:
            os.environ["Q_CLUSTER_NAME"] = cluster_name
        schema.require_not_newer()
        if schema.pending():
            raise SetupError("The database isn't up to date. Run `minutebook migrate` first.")
        jobs.install_schedules()
        # Forked workers must not share a connection.
        connection.close()
        clusters = [Cluster(), Cluster(ORM(list_key=SLOW_QUEUE))]
        stop = StopRequest()
        try:
            for cluster in clusters:
                cluster.start()
                # A cluster keeps the settings that it was forked with. Schedules are quick work.
                Conf.SCHEDULER = False
            while not (stop or run_once):
                ended = wait([cluster.sentinel.sentinel for cluster in clusters], timeout=0.5)
                if ended and not stop:
                    raise SetupError("The job cluster stopped unexpectedly.")
                database.keep_running()
        finally:
            started = [cluster for cluster in clusters if cluster.sentinel]
            for cluster in started:
                cluster.stop_event.set()
            for cluster in started:
                cluster.stop()
