"""Looks for a word in the whole database, so that a new table is covered without being named."""

from django.db import connection

# Its stem, "marzipan", differs from it, as the search index holds only stems.
WORD = "Marzipanning"


def tables_holding(word=WORD):
    with connection.cursor() as cursor:
        cursor.execute(
            """SELECT oid::regclass::text FROM pg_class WHERE relkind IN ('r', 'm')
               AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema')"""
        )
        scans = [
            f"SELECT '{table}' FROM {table} AS whole WHERE whole::text ILIKE ANY(%(forms)s::text[])"
            for (table,) in cursor.fetchall()
        ]
        cursor.execute("SELECT unnest(tsvector_to_array(to_tsvector('english', %s)))", [word])
        stems = [stem for (stem,) in cursor.fetchall()] if word.isalpha() else []
        # A bytea column is shown in hexadecimal.
        forms = [word, *stems, word.encode().hex(), word.lower().encode().hex()]
        patterns = ",".join(f'"%{form}%"' for form in forms)
        cursor.execute(" UNION ".join(scans), {"forms": f"{{{patterns}}}"})
        return {table for (table,) in cursor.fetchall()}
