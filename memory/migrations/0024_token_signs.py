"""Adds the token signs of messages, which a job then makes for those that are stored."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0023_withheld_replies_and_kept_wordings"),
    ]

    operations = [
        migrations.CreateModel(
            name="TokenSigns",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "passage_id",
                        "model",
                        blank=True,
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("passage_id", models.BigIntegerField()),
                ("model", models.CharField(max_length=250)),
                ("signs", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="passage",
            name="predates_signs",
            field=models.BooleanField(db_default=True),
        ),
        # The stored rows keep the first default, and none of them is rewritten.
        migrations.AlterField(
            model_name="passage",
            name="predates_signs",
            field=models.BooleanField(db_default=False),
        ),
        migrations.RunSQL(
            """ALTER TABLE memory_tokensigns ALTER COLUMN signs SET STORAGE MAIN,
               ADD CONSTRAINT signs_of_embedding FOREIGN KEY (passage_id, model)
               REFERENCES memory_embedding (passage_id, model) ON DELETE CASCADE""",
            "ALTER TABLE memory_tokensigns DROP CONSTRAINT signs_of_embedding",
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(
                condition=models.Q(("item_type", "message"), ("predates_signs", True)),
                fields=["company"],
                name="passage_without_signs",
            ),
        ),
    ]
