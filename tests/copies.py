"""Builds test data once in each process, and after that inserts the same rows in one trip."""

import pickle

from django.db import connection

_built = {}


def copy_of(build, *arguments):
    """What `build(*arguments)` gives, with its rows. It may only add rows, and must pickle.

    Every copy has the ids and the times of the first.
    """
    if (key := (build, arguments)) in _built:
        pickled, inserts = _built[key]
        with connection.cursor() as cursor:
            cursor.execute(inserts)
        return pickle.loads(pickled)
    before = _rows()
    result = build(*arguments)
    after = _rows()
    assert set(before) <= set(after), "A copy can't repeat a change to rows that were there."
    _built[key] = pickle.dumps(result), _inserts([row for row in after if row not in before])
    return result


def _rows():
    selects = [
        f"SELECT '{table}', t::text FROM {table} t"
        for table in connection.introspection.django_table_names(only_existing=True)
    ]
    with connection.cursor() as cursor:
        cursor.execute(" UNION ALL ".join(selects))
        return cursor.fetchall()


def _inserts(rows):
    """Sent together they are one transaction, so deferred foreign keys allow any order."""
    by_table = {}
    for table, row in rows:
        by_table.setdefault(table, []).append(row)
    return ";".join(
        connection.ops.compose_sql(
            f"INSERT INTO {table} SELECT * FROM unnest(%s::text[]::{table}[])", [values]
        )
        for table, values in by_table.items()
    )
