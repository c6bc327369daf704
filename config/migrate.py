"""Brings the database's schema up to date, one process at a time."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import call_command
from django.db import NotSupportedError, OperationalError, ProgrammingError, connection
from django.db.migrations.executor import MigrationExecutor

from config.errors import SetupError

LOCK_ID = int.from_bytes(b"minutebk")


def migrate_if_needed() -> None:
    """Apply any pending migrations, printing nothing."""
    with migration_lock():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)


@contextmanager
def migration_lock() -> Iterator[None]:
    """Wait until no other process is migrating. A holder may take the lock again."""
    # A blocked statement would deadlock with the holder's CREATE INDEX CONCURRENTLY, so poll.
    while not _ask("SELECT pg_try_advisory_lock(%s)"):
        time.sleep(0.05)
    # Django rebuilds its models at each step, and would spend much of the time collecting them.
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        _ask("SELECT pg_advisory_unlock(%s)")


def require_pgvector() -> None:
    with connection.cursor() as cursor:
        try:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
        except (NotSupportedError, OperationalError, ProgrammingError) as error:
            reason = str(error).partition("\n")[0]
            raise SetupError(
                f"Minutebook needs the pgvector extension, and PostgreSQL said: {reason}. "
                "Install pgvector on the server, then have a superuser run "
                "CREATE EXTENSION vector in this database."
            ) from error


def _ask(sql: str) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(sql, [LOCK_ID])
        return cursor.fetchone() == (True,)
