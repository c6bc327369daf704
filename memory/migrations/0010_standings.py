"""Only what a person answers for is an instruction, and passages carry their headings."""

from django.db import migrations, models

PATHS_THAT_AGENTS_CHOSE = [
    f"""UPDATE {table} d SET path_own = true
        WHERE author_type = 'agent' AND NOT EXISTS (
            SELECT FROM memory_historicaldocument h
            WHERE h.id = d.id AND h.version <= d.version AND h.checked AND h.trust = 'trusted')"""
    for table in ("memory_document", "memory_historicaldocument")
]
# A person's task that only progress has lowered. One that a marked session reopened stays as it is.
ASSIGNMENTS_OF_PEOPLE = [
    f"""UPDATE {table} t SET assignment_trusted = true
        WHERE trust <> 'trusted' AND NOT from_outside AND EXISTS (
            SELECT FROM memory_historicaltask was
            WHERE was.id = t.id AND was.version < t.version AND was.trust = 'trusted'
              AND (was.title, was.description, was.done_when) = (t.title, t.description, t.done_when)
              AND NOT EXISTS (
                  SELECT FROM memory_historicaltask closed JOIN memory_historicaltask later USING (id)
                  WHERE id = t.id AND closed.version >= was.version
                    AND later.version = closed.version + 1 AND later.version <= t.version
                    AND closed.status IN ('done', 'cancelled')
                    AND later.status NOT IN ('done', 'cancelled')
                    AND later.changed_by_type = 'agent'))"""
    for table in ("memory_task", "memory_historicaltask")
]
PASSAGES_WITHOUT_HEADINGS = """
    UPDATE memory_passage SET stale = true WHERE id IN (
        SELECT min(id) FROM memory_passage WHERE item_type IN ('document', 'source')
        GROUP BY item_id)"""


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0009_outcomes"),
    ]

    operations = [
        migrations.AddField(
            model_name="company",
            name="marks_stamp",
            field=models.UUIDField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="document",
            name="path_own",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="historicaldocument",
            name="path_own",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="historicalnote",
            name="fields_marked",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="historicaltask",
            name="assignment_trusted",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="note",
            name="fields_marked",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="paragraph",
            name="placed_earlier",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="passage",
            name="stale",
            field=models.BooleanField(db_default=False),
        ),
        migrations.AddField(
            model_name="task",
            name="assignment_trusted",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(
                condition=models.Q(("stale", True)), fields=["item_id"], name="passage_stale"
            ),
        ),
        migrations.RunSQL(PATHS_THAT_AGENTS_CHOSE, migrations.RunSQL.noop),
        migrations.RunSQL(ASSIGNMENTS_OF_PEOPLE, migrations.RunSQL.noop),
        migrations.RunSQL(PASSAGES_WITHOUT_HEADINGS, migrations.RunSQL.noop),
    ]
