"""A peer's database, in the same PostgreSQL as ours and kept as a careful operator would."""

import json
import uuid
from contextlib import contextmanager

import psycopg

PRINT_OPTIONS = (
    "import json; from config import embedded; "
    "print(json.dumps(embedded.server().connection_options()))"
)


def empty_database(home):
    """Connection options for a new database. The home must be running for as long as it is used."""
    printed = home.manage("shell", "--no-imports", "--command", PRINT_OPTIONS).stdout
    options, name = json.loads(printed.splitlines()[-1]), f"peer_{uuid.uuid4().hex}"
    execute(options, f"CREATE DATABASE {name}")
    return options | {"dbname": name}


def execute(options, *statements):
    with psycopg.connect(**options, autocommit=True) as connection:
        for statement in statements:
            connection.execute(statement)


def prepare(options):
    execute(
        options,
        "CREATE EXTENSION IF NOT EXISTS vector",
        # By default an HNSW scan stops at 40 rows, before the filter on the owner.
        f'ALTER DATABASE "{options["dbname"]}" SET hnsw.iterative_scan = strict_order',
    )


def vacuum(options):
    """As autovacuum soon would. Without statistics, a peer's searches get poor plans."""
    execute(options, "VACUUM ANALYZE")


@contextmanager
def without_vector_indexes(options):
    """Building an HNSW index once is far quicker than adding to it row by row."""
    with psycopg.connect(**options, autocommit=True) as connection:
        indexes = connection.execute(
            "SELECT indexname, indexdef FROM pg_indexes WHERE indexdef LIKE '%USING hnsw%'"
        ).fetchall()
        for name, _ in indexes:
            connection.execute(f'DROP INDEX "{name}"')
        yield
        connection.execute("SET maintenance_work_mem = '256MB'")
        for _, definition in indexes:
            connection.execute(definition)
