from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("memory", "0001_initial")]

    operations = [
        # Inline vectors keep a scan from visiting a second table for each row.
        migrations.RunSQL(
            "ALTER TABLE memory_embedding ALTER COLUMN vector SET STORAGE PLAIN",
            "ALTER TABLE memory_embedding ALTER COLUMN vector SET STORAGE EXTERNAL",
        ),
        migrations.RunSQL(
            """ALTER TABLE memory_embedding ADD CONSTRAINT embedding_of_passage
               FOREIGN KEY (passage_id) REFERENCES memory_passage (id) ON DELETE CASCADE""",
            "ALTER TABLE memory_embedding DROP CONSTRAINT embedding_of_passage",
        ),
        # Late reports look for what one session wrote.
        migrations.RunSQL(
            """CREATE INDEX version_of_session ON memory_historicalnote (session_id)
               WHERE session_id IS NOT NULL""",
            "DROP INDEX version_of_session",
        ),
    ]
