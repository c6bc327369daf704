"""A document's version keeps what undoes it, in place of its whole text and list of paragraphs."""

import json

from django.db import migrations, models

from memory.text import splices

AT_ONCE = 50
VERSIONS = """
    SELECT history_id, version, {columns} FROM memory_historicaldocument
    WHERE id = %s AND (version, history_id) < (%s, %s)
    ORDER BY version DESC, history_id DESC LIMIT %s"""


def documents(cursor):
    cursor.execute("SELECT id FROM memory_document")
    return [id_ for (id_,) in cursor.fetchall()]


def newest_first(cursor, document_id, columns):
    """A few at a time, as one document's versions may not fit in memory."""
    after = (2**31 - 1, 0)
    while True:
        cursor.execute(VERSIONS.format(columns=columns), [document_id, *after, AT_ONCE])
        if not (rows := cursor.fetchall()):
            return
        yield from ((history_id, *values) for history_id, _, *values in rows)
        after = (rows[-1][1], rows[-1][0])


def to_splices(apps, schema_editor):
    with schema_editor.connection.cursor() as cursor:
        for document_id in documents(cursor):
            later = None
            for row in newest_first(cursor, document_id, "text, paragraph_ids::text[]"):
                if later:
                    of_text = splices.between_texts(later[1], row[1])
                    of_ids = splices.between_lists(later[2], row[2])
                    cursor.execute(
                        """UPDATE memory_historicaldocument
                           SET text_undo = %s, paragraph_ids_undo = %s WHERE history_id = %s""",
                        [json.dumps(of_text), json.dumps(of_ids), later[0]],
                    )
                later = row
        # A dropped column keeps its values on disk, out of the reach of erasing.
        cursor.execute("UPDATE memory_historicaldocument SET text = '', paragraph_ids = '{}'")


def to_whole_versions(apps, schema_editor):
    with schema_editor.connection.cursor() as cursor:
        for document_id in documents(cursor):
            cursor.execute(
                "SELECT text, paragraph_ids::text[] FROM memory_document WHERE id = %s",
                [document_id],
            )
            text, ids = cursor.fetchone()
            undoing = "text_undo::text, paragraph_ids_undo::text"
            for history_id, of_text, of_ids in newest_first(cursor, document_id, undoing):
                cursor.execute(
                    """UPDATE memory_historicaldocument SET text = %s, paragraph_ids = %s::uuid[]
                       WHERE history_id = %s""",
                    [text, ids, history_id],
                )
                text = splices.on_text(text, json.loads(of_text))
                ids = splices.on_list(ids, json.loads(of_ids))


class Migration(migrations.Migration):
    dependencies = [("memory", "0011_note_dated_at")]

    operations = [
        migrations.AddField("historicaldocument", "text_undo", models.JSONField(db_default=[])),
        migrations.AddField(
            "historicaldocument", "paragraph_ids_undo", models.JSONField(db_default=[])
        ),
        migrations.RunPython(to_splices, to_whole_versions),
        migrations.RemoveField("historicaldocument", "text"),
        migrations.RemoveField("historicaldocument", "paragraph_ids"),
    ]
