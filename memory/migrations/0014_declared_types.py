"""A late mark, a link or a passage may be of any declared type."""

from django.db import migrations, models

TYPES = ("note", "task", "action", "episode")


class Migration(migrations.Migration):
    dependencies = [("memory", "0013_messages_outlast_sessions")]

    operations = [
        migrations.AddField("latemark", "item_id", models.UUIDField(null=True)),
        migrations.RunSQL(
            f"""UPDATE memory_latemark SET item_id = coalesce({", ".join(f"{t}_id" for t in TYPES)});
                SET CONSTRAINTS ALL IMMEDIATE""",
            [
                f"UPDATE memory_latemark SET {t}_id = (SELECT id FROM memory_{t} WHERE id = item_id)"
                for t in TYPES
            ],
        ),
        *(migrations.RemoveField("latemark", name) for name in TYPES),
        migrations.AlterField("latemark", "item_id", models.UUIDField(db_index=True)),
        migrations.AlterField("link", "from_type", models.CharField(max_length=20)),
        migrations.AlterField("link", "to_type", models.CharField(max_length=20)),
        migrations.AlterField("passage", "item_type", models.CharField(max_length=20)),
    ]
